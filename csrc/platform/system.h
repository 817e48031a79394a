/* What differs between operating systems and processors. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Puts one thread to sleep until another rings. A ring that comes first is remembered. */
typedef struct Doorbell Doorbell;
Doorbell *doorbell_create(void);
void doorbell_destroy(Doorbell *bell);
void doorbell_wait(Doorbell *bell);
void doorbell_ring(Doorbell *bell);

/* Starts a detached thread that takes no signals. `start` must outlive it. */
typedef struct {
    void (*run)(void *argument);
    void *argument;
} ThreadStart;
bool system_start_thread(ThreadStart *start);
uintptr_t system_thread_id(void);
void system_yield(void);
void system_on_fork_child(void (*handler)(void));

uint64_t system_nanoseconds(void);
/* The cores that this process may use, by its CPU affinity and its container's quota. */
int system_core_count(void);
void system_prefer_huge_pages(void *memory, size_t size);
