#include <sched.h>

#include "base/parallel.h"
#include "unit.h"

enum { TASKS = 500, NEVER = TASKS };

typedef struct {
    const char *name;
    size_t first_bad_prepare, bad_commit;
    const char *error;
    size_t committed;
} tasks_case;

static tasks_case cases[] = {
    {"commits every task in order", NEVER, NEVER, "", TASKS},
    {"commits all before the first that fails", 77, NEVER, "prepare 77", 77},
    {"prefers an earlier commit's error", 78, 77, "commit 77", 77},
    {"commits nothing if the first fails", 0, NEVER, "prepare 0", 0},
};

typedef struct {
    const tasks_case *row;
    size_t committed;
} job;

static td_error *prepare(void *context, void *worker, size_t task)
{
    const job *j = context;
    *(size_t *)worker = task;
    if (task % 7 == 0) /* Lets later tasks overtake this one. */
        sched_yield();
    return task >= j->row->first_bad_prepare ? td_error_new(TD_ERR_IO, "prepare %zu", task) : NULL;
}

static td_error *commit(void *context, void *worker, size_t task)
{
    job *j = context;
    if (task == j->row->bad_commit || task != j->committed || task != *(const size_t *)worker)
        return td_error_new(TD_ERR_IO, "commit %zu", task);
    j->committed++;
    return NULL;
}

static void test_tasks(void **state)
{
    for (unsigned jobs = 1; jobs <= 9; jobs++) {
        job j = {*state};
        td_tasks tasks = {TASKS, &j, sizeof(size_t), NULL, prepare, commit};
        TD_AUTO(td_error) *error = td_tasks_run(&tasks, jobs);
        assert_string_equal(error ? td_error_message(error) : "", j.row->error);
        assert_int_equal(j.committed, j.row->committed);
    }
}

int main(void)
{
    int failed = 0;
    RUN_TABLE(failed, test_tasks, cases);
    return failed;
}
