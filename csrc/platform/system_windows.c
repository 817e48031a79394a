#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <stdatomic.h>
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

/* Windows divides more than 64 processors into groups, and an affinity mask speaks of one group.
 * Returns how many processors the process has been confined to, or 0 if it has not been. */
static int confined_core_count(void) {
    DWORD_PTR process = 0, system = 0; /* both stay 0 once it has threads in several groups */
    GetProcessAffinityMask(GetCurrentProcess(), &process, &system);
    return process == system ? 0 : __builtin_popcountll(process);
}

/* Before Windows 11, a thread never leaves the group in which it starts. So the caller's group is
 * filled first, and then each of the others in turn. The caller itself is thread 0. */
static void place_thread(HANDLE thread, DWORD number) {
    GROUP_AFFINITY home;
    WORD groups = GetActiveProcessorGroupCount();
    if (groups < 2 || confined_core_count() || !GetThreadGroupAffinity(GetCurrentThread(), &home))
        return;
    WORD group = home.Group;
    for (; number >= GetActiveProcessorCount(group); group = (group + 1) % groups)
        number -= GetActiveProcessorCount(group);
    GROUP_AFFINITY all = {.Mask = ~0ull >> (64 - GetActiveProcessorCount(group)), .Group = group};
    if (group != home.Group)
        SetThreadGroupAffinity(thread, &all, NULL);
}

bool system_start_thread(ThreadStart *start) {
    static atomic_uint started;
    HANDLE thread =
        CreateThread(NULL, 1 << 20, enter_thread, start, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!thread)
        return false;
    place_thread(thread, ++started);
    CloseHandle(thread);
    return true;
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
    int confined = confined_core_count();
    return confined ? confined : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

void system_prefer_huge_pages(void *memory, size_t size) { (void)memory, (void)size; }
#endif
