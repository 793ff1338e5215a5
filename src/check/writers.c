/* Compilers write libraries in place, so a short one may be one that is not finished yet. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "check/problem.h"

enum { RECENT_SECONDS = 2, WATCH_NANOSECONDS = 250000000 };

static bool is_locked(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool locked = flock(fd, LOCK_SH | LOCK_NB) != 0;
    close(fd);
    return locked;
}

bool td_is_being_written(const td_source *source)
{
    struct stat status;
    if (!source->span.file->path)
        return false;
    td_str path = td_str_of(source->path), name = td_path_name(path);
    TD_AUTO(td_buf) lock = {0};
    td_buf_printf(&lock, "%.*s../locks/%.*s.lock", (int)(path.size - name.size), path.data,
                  TD_FMT(td_str_before(name, ".")));
    if (is_locked(td_buf_cstr(&lock)))
        return true;
    /* Once a file is older than this the wait ends, so many damaged files do not add up. */
    if (stat(source->path, &status) == 0 && labs(time(NULL) - status.st_mtime) < RECENT_SECONDS)
        nanosleep(&(struct timespec){.tv_nsec = WATCH_NANOSECONDS}, NULL);
    return td_source_has_changed(source);
}
