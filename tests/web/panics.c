// Fails calls that Rust code does not expect to fail, and so makes it panic.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef int GetTime(clockid_t, struct timespec *);

// Whether this thread is in an update's pool. Such threads inherit the name "indexer" from the
// thread that starts them, which is the first of that name to read a clock.
static int is_update_worker(void) {
  static _Atomic pid_t indexer;
  char name[16] = "";
  pthread_getname_np(pthread_self(), name, sizeof name);
  if (strcmp(name, "indexer") != 0) return 0;
  if (indexer == 0) indexer = gettid();
  return gettid() != indexer;
}

// While `no-date` exists, an update cannot read the date. While `no-clock` exists, the analysers
// that use tree-sitter cannot read their clock.
int clock_gettime(clockid_t clock, struct timespec *time) {
  int lacks_date = is_update_worker() && clock == CLOCK_REALTIME && access("../no-date", F_OK) == 0;
  int lacks_clock = clock == CLOCK_THREAD_CPUTIME_ID && access("../no-clock", F_OK) == 0;
  if (lacks_date || lacks_clock) {
    errno = EINVAL;
    return -1;
  }
  return ((GetTime *)dlsym(RTLD_NEXT, "clock_gettime"))(clock, time);
}
