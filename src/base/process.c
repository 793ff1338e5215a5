#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* How long to wait for output before asking whether the child has ended. Its own children may keep
 * the pipes open for ever. */
enum { PATIENCE_MS = 200 };

typedef struct {
    int ends[2][2]; /* For standard output and error, the read and the write end. */
} pipes;

static void close_end(int *end)
{
    if (*end >= 0)
        close(*end);
    *end = -1;
}

static void pipes_cleanup(pipes *p)
{
    for (int i = 0; i < 4; i++)
        close_end(&p->ends[i / 2][i % 2]);
}

/* Outside the terminal's foreground group, reading from the terminal would stop it. */
static int set_apart(posix_spawn_file_actions_t *actions, posix_spawnattr_t *attributes)
{
    int number = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    return number ? number : posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETPGROUP);
}

static td_error *spawn(const td_child *child, pipes *p, pid_t *pid)
{
    if (pipe2(p->ends[0], O_CLOEXEC) != 0 || pipe2(p->ends[1], O_CLOEXEC) != 0)
        return td_error_system(errno, "starting %s", child->arguments[0]);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int number = posix_spawn_file_actions_init(&actions);
    if (!number)
        number = posix_spawnattr_init(&attributes);
    if (!number && child->deadline)
        number = set_apart(&actions, &attributes);
    for (int i = 0; i < 2 && !number; i++)
        number = posix_spawn_file_actions_adddup2(&actions, p->ends[i][1], STDOUT_FILENO + i);
    if (!number)
        number = posix_spawnp(pid, child->arguments[0], &actions, &attributes,
                              (char *const *)child->arguments,
                              child->environment ? (char *const *)child->environment : environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    close_end(&p->ends[0][1]);
    close_end(&p->ends[1][1]);
    return number ? td_error_system(number, "starting %s", child->arguments[0]) : NULL;
}

static td_error *with_advice(td_error *error, const char *advice)
{
    if (!advice || td_error_code(error) != TD_ERR_IO)
        return error;
    TD_AUTO(td_error) *cause = error;
    return td_error_new(TD_ERR_IO, "%s; %s", td_error_message(cause), advice);
}

/* Passes on what is waiting in the pipes, and says whether there was anything. */
static td_error *relay(const td_child *child, pipes *p, int wait_ms, bool *heard)
{
    struct pollfd waiting[] = {{p->ends[0][0], POLLIN, 0}, {p->ends[1][0], POLLIN, 0}};
    const td_sink sinks[] = {child->output, child->errors};
    *heard = poll(waiting, 2, wait_ms) > 0;
    for (int i = 0; *heard && i < 2; i++) {
        char bytes[TD_KIB(64)];
        ssize_t size = waiting[i].revents ? read(waiting[i].fd, bytes, sizeof bytes) : -1;
        if (size == 0)
            close_end(&p->ends[i][0]);
        if (size > 0)
            TD_TRY(sinks[i].write(sinks[i].context, (td_str){bytes, (size_t)size}));
    }
    return NULL;
}

static bool are_open(const pipes *p) { return p->ends[0][0] >= 0 || p->ends[1][0] >= 0; }

/* Without a reader, an orphan would die of SIGPIPE at its next line. */
static td_error *relay_in_background(const td_child *child, pipes *p)
{
    pid_t pid = fork();
    if (pid != 0)
        return pid < 0 ? td_error_system(errno, "passing on the output of %s", child->arguments[0])
                       : NULL;
    for (bool heard; are_open(p);)
        td_error_free(relay(child, p, -1, &heard));
    _exit(0);
}

static td_error *follow_orphans(const td_child *child, pipes *p, const td_orphans *orphans)
{
    for (bool heard;;) {
        td_orphan left = td_orphans_left(orphans);
        if (!child->waits_for(child->context, are_open(p) ? TD_ORPHAN_ATTACHED : left))
            return are_open(p) ? relay_in_background(child, p) : NULL;
        TD_TRY(relay(child, p, PATIENCE_MS, &heard));
    }
}

/* Whether the child has ended. Orphans that end before it are reaped on the way. */
static bool reap(pid_t pid, const td_orphans *orphans, int options, int *status)
{
    pid_t waited;
    do
        waited = waitpid(orphans->is_adopting ? -1 : pid, status, options);
    while (waited > 0 && waited != pid);
    return waited == pid || (waited < 0 && errno != EINTR);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

td_error *td_child_run(const td_child *child, int *status)
{
    TD_AUTO(td_orphans) orphans = {0};
    if (child->waits_for)
        td_orphans_adopt(&orphans);
    TD_AUTO(pipes) p = {{{-1, -1}, {-1, -1}}};
    pid_t pid = 0;
    TD_TRY(with_advice(spawn(child, &p, &pid), child->advice));
    if (child->started)
        child->started(pid);

    td_error *error = NULL;
    bool heard = false, ended = false;
    td_deadline *deadline = child->deadline;
    double start = now();
    while (!error && !ended) {
        if (deadline && now() - start > deadline->seconds) {
            deadline->has_passed = true;
            break;
        }
        bool is_silenced = !are_open(&p) && !deadline;
        error = is_silenced ? NULL : relay(child, &p, PATIENCE_MS, &heard);
        ended = reap(pid, &orphans, is_silenced ? 0 : WNOHANG, status);
        if (!error)
            error = td_checkpoint();
    }
    if (deadline)
        kill(-pid, SIGKILL);
    if (!ended) {
        kill(pid, SIGKILL);
        waitpid(pid, status, 0);
    }
    /* A pipe holds at most a megabyte, so this ends even if a grandchild goes on writing. */
    heard = true;
    for (int rounds = 0; !error && heard && rounds < 32; rounds++)
        error = relay(child, &p, 0, &heard);
    return error || !child->waits_for ? error : follow_orphans(child, &p, &orphans);
}
