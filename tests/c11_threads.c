// librdkafka uses C11's threads, which ThreadSanitizer does not know and crashes on. These take their place in its
// build. glibc lays each type out as the POSIX one.

#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <threads.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, performance-no-int-to-ptr)
static int outcome(int error) {
    if (error == ETIMEDOUT) return thrd_timedout;
    if (error == EBUSY) return thrd_busy;
    return error == 0 ? thrd_success : thrd_error;
}

struct Start {
    thrd_start_t function;
    void* argument;
};

static void* begin(void* heap) {
    const struct Start start = *(struct Start*)heap;
    free(heap);
    return (void*)(intptr_t)start.function(start.argument);
}

int thrd_create(thrd_t* thread, thrd_start_t function, void* argument) {
    struct Start* start = malloc(sizeof *start);
    if (start == NULL) return thrd_nomem;
    *start = (struct Start){function, argument};
    const int error = pthread_create(thread, NULL, begin, start);
    if (error != 0) free(start);
    return outcome(error);
}

int thrd_join(thrd_t thread, int* result) {
    void* given = NULL;
    const int error = pthread_join(thread, &given);
    if (result != NULL) *result = (int)(intptr_t)given;
    return outcome(error);
}

int thrd_detach(thrd_t thread) {
    return outcome(pthread_detach(thread));
}

int mtx_lock(mtx_t* mutex) {
    return outcome(pthread_mutex_lock((pthread_mutex_t*)mutex));
}

int mtx_unlock(mtx_t* mutex) {
    return outcome(pthread_mutex_unlock((pthread_mutex_t*)mutex));
}

void mtx_destroy(mtx_t* mutex) {
    pthread_mutex_destroy((pthread_mutex_t*)mutex);
}

int cnd_wait(cnd_t* condition, mtx_t* mutex) {
    return outcome(pthread_cond_wait((pthread_cond_t*)condition, (pthread_mutex_t*)mutex));
}

int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const struct timespec* deadline) {
    return outcome(pthread_cond_timedwait((pthread_cond_t*)condition, (pthread_mutex_t*)mutex, deadline));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, performance-no-int-to-ptr)
