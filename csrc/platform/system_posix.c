#ifndef _WIN32
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "platform/system.h"

struct Doorbell {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
    bool rung;
};

Doorbell *doorbell_create(void) {
    Doorbell *bell = malloc(sizeof *bell);
    if (bell)
        *bell = (Doorbell){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false};
    return bell;
}

void doorbell_destroy(Doorbell *bell) { free(bell); }

void doorbell_wait(Doorbell *bell) {
    pthread_mutex_lock(&bell->mutex);
    while (!bell->rung)
        pthread_cond_wait(&bell->condition, &bell->mutex);
    bell->rung = false;
    pthread_mutex_unlock(&bell->mutex);
}

void doorbell_ring(Doorbell *bell) {
    pthread_mutex_lock(&bell->mutex);
    bell->rung = true;
    pthread_mutex_unlock(&bell->mutex);
    pthread_cond_signal(&bell->condition);
}

static void *enter_thread(void *argument) {
    const ThreadStart *start = argument;
    start->run(start->argument);
    return NULL;
}

bool system_start_thread(ThreadStart *start) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, 1 << 20); /* musl's default is only 128 KiB */
    sigset_t every_signal, previous;
    sigfillset(&every_signal);
    pthread_sigmask(SIG_SETMASK, &every_signal, &previous);
    pthread_t thread;
    bool started = pthread_create(&thread, &attributes, enter_thread, start) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

uintptr_t system_thread_id(void) { return (uintptr_t)pthread_self(); }
void system_yield(void) { sched_yield(); }
void system_on_fork_child(void (*handler)(void)) { pthread_atfork(NULL, NULL, handler); }

uint64_t system_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

#ifdef __linux__
#include <stdatomic.h>

#include "platform/cgroup.h"

int system_core_count(void) {
    static atomic_int quota;
    if (!quota)
        quota = cgroup_core_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    cpu_set_t allowed;
    bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    int cores = known ? CPU_COUNT(&allowed) : (int)sysconf(_SC_NPROCESSORS_ONLN);
    return cores < quota ? cores : quota;
}

void system_prefer_huge_pages(void *memory, size_t size) {
    size_t skipped = -(uintptr_t)memory % 4096;
    madvise((char *)memory + skipped, size - skipped, MADV_HUGEPAGE);
}
#else
int system_core_count(void) { return (int)sysconf(_SC_NPROCESSORS_ONLN); }
void system_prefer_huge_pages(void *memory, size_t size) { (void)memory, (void)size; }
#endif
#endif
