// Fails calls that Rust code does not expect to fail, and so makes it panic.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef int Create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
typedef int GetTime(clockid_t, struct timespec *);

// While the file exists, the thread called "indexer" cannot start others.
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument) {
  char name[16] = "";
  pthread_getname_np(pthread_self(), name, sizeof name);
  if (strcmp(name, "indexer") == 0 && access("../no-threads", F_OK) == 0) return EAGAIN;
  return ((Create *)dlsym(RTLD_NEXT, "pthread_create"))(thread, attributes, start, argument);
}

// While the file exists, the analysers that use tree-sitter cannot read their clock.
int clock_gettime(clockid_t clock, struct timespec *time) {
  if (clock == CLOCK_THREAD_CPUTIME_ID && access("../no-clock", F_OK) == 0) {
    errno = EINVAL;
    return -1;
  }
  return ((GetTime *)dlsym(RTLD_NEXT, "clock_gettime"))(clock, time);
}
