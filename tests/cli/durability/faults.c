/* Preloaded into srcdex, this makes one step of its work on an index go wrong.
 *
 * A step is a write, sync, rename or removal in FAULT_FOLDER. Each gets a line in FAULT_LOG.
 * FAULT_KIND says what happens at the step with the number FAULT_AT, which is logged as a fault:
 *
 *   kill        the process dies; a write is torn
 *   error       this step fails
 *   full        a write is torn, and every later one fails
 *   hang        the step never ends
 *   unreadable  no step fails, but every read of the file FAULT_AT.segment
 */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static const char *folder, *kind;
static int fault_at, steps, log_file;

__attribute__((constructor)) static void start(void) {
    folder = getenv("FAULT_FOLDER");
    kind = getenv("FAULT_KIND");
    fault_at = atoi(getenv("FAULT_AT"));
    log_file = open(getenv("FAULT_LOG"), O_WRONLY | O_APPEND | O_CLOEXEC);
    /* Child processes, such as git, must not load this library. */
    unsetenv("LD_PRELOAD");
    /* A shell starts its background jobs with SIGINT ignored. */
    signal(SIGINT, SIG_DFL);
}

static int is_kind(const char *name) { return strcmp(kind, name) == 0; }

/* What follows the folder in `path`, or else null. */
static const char *inside(const char *path) {
    return folder && strncmp(path, folder, strlen(folder)) == 0 ? path + strlen(folder) : NULL;
}

static const char *path_of(int file, char path[PATH_MAX]) {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length < 0 ? 0 : length] = 0;
    return path;
}

/* Logs a step. Returns how far past the fault it is, which is negative before it. */
static int step(const char *what, const char *path) {
    if (!inside(path))
        return -1;
    int past = is_kind("unreadable") ? -1 : __sync_add_and_fetch(&steps, 1) - fault_at;
    char line[PATH_MAX + 32];
    int length = snprintf(line, sizeof line, "%s%s .%s\n", past ? "" : "fault ", what, inside(path));
    REAL(write)(log_file, line, length);
    return past;
}

/* Lets the fault happen, if it is due. Returns whether the step fails. */
static int fails(int past) {
    if (past != 0)
        return 0;
    if (is_kind("kill"))
        kill(getpid(), SIGKILL);
    while (is_kind("kill") || is_kind("hang"))
        pause();
    errno = EIO;
    return is_kind("error");
}

ssize_t write(int file, const void *bytes, size_t count) {
    char path[PATH_MAX];
    int past = step("write", path_of(file, path));
    /* A few bytes are written whole or not at all. */
    size_t part = count > 32 ? count / 2 : 0;
    if (past >= 0 && is_kind("full")) {
        errno = ENOSPC;
        return past == 0 && part ? REAL(write)(file, bytes, part) : -1;
    }
    if (past == 0 && is_kind("kill"))
        REAL(write)(file, bytes, part);
    return fails(past) ? -1 : REAL(write)(file, bytes, count);
}

int fsync(int file) {
    char path[PATH_MAX];
    return fails(step("sync", path_of(file, path))) ? -1 : REAL(fsync)(file);
}

int rename(const char *from, const char *to) {
    return fails(step("rename", to)) ? -1 : REAL(rename)(from, to);
}

int unlink(const char *path) { return fails(step("remove", path)) ? -1 : REAL(unlink)(path); }

ssize_t pread64(int file, void *bytes, size_t count, off64_t offset) {
    char path[PATH_MAX], name[32];
    snprintf(name, sizeof name, "/%d.segment", fault_at);
    const char *relative = inside(path_of(file, path));
    if (relative && is_kind("unreadable") && strcmp(relative, name) == 0) {
        errno = EIO;
        return -1;
    }
    return REAL(pread64)(file, bytes, count, offset);
}
