#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>

#include "base/memory.h"

/* Past this the disk is the limit, and each thread still costs its buffers. */
enum { DEFAULT_THREAD_LIMIT = 16, THREAD_LIMIT = 256 };

typedef struct {
    const td_tasks *tasks;
    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    size_t next_task, turn, failed_task;
    td_error *error;
} team;

typedef struct {
    team *team;
    void *worker;
    pthread_t thread;
} member;

static bool claim_task(team *t, size_t *task)
{
    pthread_mutex_lock(&t->lock);
    *task = t->next_task++;
    bool claimed = !t->error && *task < t->tasks->count;
    pthread_mutex_unlock(&t->lock);
    return claimed;
}

static bool await_turn(team *t, size_t task)
{
    pthread_mutex_lock(&t->lock);
    while (!t->error && t->turn != task)
        pthread_cond_wait(&t->turn_changed, &t->lock);
    bool proceed = !t->error;
    pthread_mutex_unlock(&t->lock);
    return proceed;
}

/* Of several errors the earliest task's is kept, as one thread would have found it. */
static void end_task(team *t, size_t task, td_error *error)
{
    pthread_mutex_lock(&t->lock);
    if (error && (!t->error || task < t->failed_task)) {
        td_error_free(t->error);
        t->error = error;
        t->failed_task = task;
    } else {
        td_error_free(error);
    }
    t->turn++;
    const td_tasks *tasks = t->tasks;
    if (tasks->progress)
        tasks->progress(tasks->progress_context, tasks->name, t->turn, tasks->count);
    pthread_cond_broadcast(&t->turn_changed);
    pthread_mutex_unlock(&t->lock);
}

static void *work(void *argument)
{
    member *self = argument;
    const td_tasks *tasks = self->team->tasks;
    for (size_t task; claim_task(self->team, &task);) {
        td_error *error = tasks->prepare(tasks->context, self->worker, task);
        if (!error)
            error = td_checkpoint();
        if (tasks->commit && await_turn(self->team, task) && !error)
            error = tasks->commit(tasks->context, self->worker, task);
        end_task(self->team, task, td_conclude(error));
    }
    if (tasks->cleanup)
        tasks->cleanup(self->worker);
    return NULL;
}

static size_t default_thread_count(void)
{
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return (size_t)TD_MIN(cores, DEFAULT_THREAD_LIMIT);
}

td_error *td_tasks_run(const td_tasks *tasks, unsigned jobs)
{
    size_t wanted = jobs ? TD_MIN(jobs, THREAD_LIMIT) : default_thread_count();
    wanted = TD_MAX(TD_MIN(wanted, tasks->count), 1);
    team t = {tasks, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, 0, 0, NULL};

    TD_AUTO(td_arena) arena = {0};
    member *members = td_arena_alloc(&arena, wanted, sizeof *members);
    for (size_t i = 0; members && i < wanted; i++)
        members[i] = (member){.team = &t, .worker = td_arena_alloc(&arena, 1, tasks->worker_size)};
    if (!members || td_memory_failed())
        return td_error_no_memory();

    /* The caller is the first member, so the work gets done even if no thread can start. */
    size_t started = 1;
    while (started < wanted &&
           pthread_create(&members[started].thread, NULL, work, &members[started]) == 0)
        started++;
    work(&members[0]);
    while (--started)
        pthread_join(members[started].thread, NULL);
    return t.error;
}
