#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>

#include "base/memory.h"

/* Past this the disk is the limit, and each thread still costs its buffers. */
enum { DEFAULT_THREAD_LIMIT = 16, THREAD_LIMIT = 256 };

/* With spares, a thread that is ahead starts further tasks instead of waiting for its turn. */
enum { WORKERS_PER_THREAD = 4 };

typedef enum { IDLE, BUSY, PREPARED } worker_state;

typedef struct {
    void *bytes;
    worker_state state;
    size_t task;
} worker;

/* The lock guards what changes, and is let go only around a task's own work. */
struct td_team {
    td_tasks tasks;
    pthread_mutex_t lock;
    pthread_cond_t step_ended;
    TD_VEC(worker) workers;
    size_t started, ended;
    size_t limit; /* The count, or the earliest task that failed. */
    td_error *error;
    td_arena arena; /* The team lives in it. */
    pthread_t threads[THREAD_LIMIT];
    size_t thread_count;
};

static worker *find_worker(const td_team *t, worker_state state)
{
    TD_EACH (each, t->workers)
        if (each->state == state && (state == IDLE || each->task == t->ended))
            return each;
    return NULL;
}

/* Of several errors the earliest task's is kept, as one thread would have found it. */
static void fail_task(td_team *t, size_t task, td_error *error)
{
    td_error_free(task < t->limit ? t->error : error);
    if (task < t->limit) {
        t->error = error;
        t->limit = task;
    }
}

static void end_task(td_team *t, worker *w)
{
    const td_tasks *tasks = &t->tasks;
    w->state = IDLE;
    t->ended++;
    if (tasks->progress)
        tasks->progress(tasks->progress_context, tasks->name, t->ended, tasks->count);
}

static void run_step(td_team *t, worker *w, td_task_step *step, bool is_last)
{
    w->state = BUSY;
    pthread_mutex_unlock(&t->lock);
    td_error *error = step(t->tasks.context, w->bytes, w->task);
    error = td_conclude(error ? error : td_checkpoint());
    pthread_mutex_lock(&t->lock);
    if (error)
        fail_task(t, w->task, error);
    else if (is_last)
        end_task(t, w);
    else
        w->state = PREPARED;
    pthread_cond_broadcast(&t->step_ended);
}

/* Whoever finds the next task in order prepared commits it, so none is left when all have gone. */
static void *work(void *argument)
{
    td_team *t = argument;
    const td_tasks *tasks = &t->tasks;
    pthread_mutex_lock(&t->lock);
    for (worker *w;;) {
        if ((w = find_worker(t, PREPARED))) {
            run_step(t, w, tasks->commit, true);
        } else if (t->started >= t->limit) {
            break;
        } else if ((w = find_worker(t, IDLE))) {
            w->task = t->started++;
            run_step(t, w, tasks->prepare, !tasks->commit);
        } else {
            pthread_cond_wait(&t->step_ended, &t->lock);
        }
    }
    pthread_mutex_unlock(&t->lock);
    return NULL;
}

static size_t default_thread_count(void)
{
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return (size_t)TD_MIN(cores, DEFAULT_THREAD_LIMIT);
}

td_error *td_tasks_start(const td_tasks *tasks, unsigned jobs, td_team **out)
{
    size_t wanted = jobs ? TD_MIN(jobs, THREAD_LIMIT) : default_thread_count();
    wanted = TD_MAX(TD_MIN(wanted, tasks->count), 1);
    td_arena arena = {0};
    td_team *t = TD_NEW(&arena, td_team);
    if (!t)
        return td_error_no_memory();
    *t = (td_team){*tasks, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                   .limit = tasks->count};
    for (size_t i = 0; i < wanted * WORKERS_PER_THREAD; i++)
        TD_PUSH(&arena, t->workers, (worker){td_arena_alloc(&arena, 1, tasks->worker_size)});
    if (td_memory_failed()) {
        td_arena_cleanup(&arena);
        return td_error_no_memory();
    }
    t->arena = arena;
    while (t->thread_count + 1 < wanted &&
           pthread_create(&t->threads[t->thread_count], NULL, work, t) == 0)
        t->thread_count++;
    *out = t;
    return NULL;
}

/* The caller works too, so the tasks get done even if no thread could start. */
td_error *td_tasks_finish(td_team *team)
{
    if (!team)
        return NULL;
    work(team);
    while (team->thread_count)
        pthread_join(team->threads[--team->thread_count], NULL);
    if (team->tasks.cleanup)
        TD_EACH (each, team->workers)
            team->tasks.cleanup(each->bytes);
    td_error *error = team->error;
    td_arena arena = team->arena;
    td_arena_cleanup(&arena);
    return error;
}

td_error *td_tasks_run(const td_tasks *tasks, unsigned jobs)
{
    td_team *team = NULL;
    TD_TRY(td_tasks_start(tasks, jobs, &team));
    return td_tasks_finish(team);
}
