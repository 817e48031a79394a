#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "platform/system.h"

/* An auto-reset event is exactly a doorbell. */
Doorbell *doorbell_create(void) { return (Doorbell *)CreateEventW(NULL, FALSE, FALSE, NULL); }
void doorbell_destroy(Doorbell *bell) { CloseHandle((HANDLE)bell); }
void doorbell_wait(Doorbell *bell) { WaitForSingleObject((HANDLE)bell, INFINITE); }
void doorbell_ring(Doorbell *bell) { SetEvent((HANDLE)bell); }

static DWORD WINAPI enter_thread(void *argument) {
    const ThreadStart *start = argument;
    start->run(start->argument);
    return 0;
}

bool system_start_thread(ThreadStart *start) {
    HANDLE thread = CreateThread(NULL, 1 << 20, enter_thread, start, 0, NULL);
    return thread && CloseHandle(thread);
}

uintptr_t system_thread_id(void) { return GetCurrentThreadId(); }
void system_yield(void) { SwitchToThread(); }
void system_on_fork_child(void (*handler)(void)) { (void)handler; }

uint64_t system_nanoseconds(void) {
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (uint64_t)((double)ticks.QuadPart * 1e9 / (double)frequency.QuadPart);
}

int system_core_count(void) {
    DWORD_PTR process = 0, system = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &process, &system);
    return process ? __builtin_popcountll(process) : 1;
}

void system_prefer_huge_pages(void *memory, size_t size) { (void)memory, (void)size; }
#endif
