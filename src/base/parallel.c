#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>

#include "base/memory.h"

/* Past this the disk is the limit, and each thread still costs its buffers. */
enum { DEFAULT_THREAD_LIMIT = 16, THREAD_LIMIT = 256 };

/* With a spare, a thread that is ahead starts its next task instead of waiting for its turn. */
enum { WORKERS_PER_THREAD = 2 };

typedef enum { IDLE, BUSY, PREPARED } worker_state;

typedef struct {
    void *bytes;
    worker_state state;
    size_t task;
} worker;

/* All but `tasks` is guarded by the lock, which is let go only around a task's own work. */
typedef struct {
    const td_tasks *tasks;
    pthread_mutex_t lock;
    pthread_cond_t step_ended;
    TD_VEC(worker) workers;
    size_t started, ended;
    size_t limit; /* The count, or the earliest task that failed. */
    td_error *error;
} team;

static worker *find_worker(const team *t, worker_state state)
{
    TD_EACH (each, t->workers)
        if (each->state == state && (state == IDLE || each->task == t->ended))
            return each;
    return NULL;
}

/* Of several errors the earliest task's is kept, as one thread would have found it. */
static void fail_task(team *t, size_t task, td_error *error)
{
    td_error_free(task < t->limit ? t->error : error);
    if (task < t->limit) {
        t->error = error;
        t->limit = task;
    }
}

static void end_task(team *t, worker *w)
{
    const td_tasks *tasks = t->tasks;
    w->state = IDLE;
    t->ended++;
    if (tasks->progress)
        tasks->progress(tasks->progress_context, tasks->name, t->ended, tasks->count);
}

static void run_step(team *t, worker *w, td_task_step *step, bool is_last)
{
    w->state = BUSY;
    pthread_mutex_unlock(&t->lock);
    td_error *error = step(t->tasks->context, w->bytes, w->task);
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
    team *t = argument;
    const td_tasks *tasks = t->tasks;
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

td_error *td_tasks_run(const td_tasks *tasks, unsigned jobs)
{
    size_t wanted = jobs ? TD_MIN(jobs, THREAD_LIMIT) : default_thread_count();
    wanted = TD_MAX(TD_MIN(wanted, tasks->count), 1);
    team t = {tasks, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .limit = tasks->count};

    TD_AUTO(td_arena) arena = {0};
    for (size_t i = 0; i < wanted * WORKERS_PER_THREAD; i++)
        TD_PUSH(&arena, t.workers, (worker){td_arena_alloc(&arena, 1, tasks->worker_size)});
    if (td_memory_failed())
        return td_error_no_memory();

    /* The caller works too, so the tasks get done even if no thread can start. */
    pthread_t threads[THREAD_LIMIT];
    size_t count = 0;
    while (count + 1 < wanted && pthread_create(&threads[count], NULL, work, &t) == 0)
        count++;
    work(&t);
    while (count)
        pthread_join(threads[--count], NULL);
    if (tasks->cleanup)
        TD_EACH (each, t.workers)
            tasks->cleanup(each->bytes);
    return t.error;
}
