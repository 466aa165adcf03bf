/* Preloaded into a Qt 6 app, this keeps the thread that handles a frame callback at it for 20 ms,
 * as a busy machine does now and then. Qt calls QWaitCondition::wakeAll last in that handler. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

#define WAKE_ALL "_ZN14QWaitCondition7wakeAllEv"

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

void wake_all(void *condition) __asm__(WAKE_ALL);

void wake_all(void *condition) {
    void (*original)(void *) = dlsym(dlopen("libQt6Core.so.6", RTLD_LAZY), WAKE_ALL);
    char thread[16];
    pthread_getname_np(pthread_self(), thread, sizeof thread);
    if (strcmp(thread, "WaylandEventThr") == 0) {
        for (double end = now() + 0.02; now() < end;) {
        }
    }
    original(condition);
}
