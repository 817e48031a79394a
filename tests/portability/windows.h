/* As much of Windows as platform/system_windows.c uses, for test_processor_groups.py. */
#pragma once

#include <stdint.h>

#define WINAPI
enum { FALSE, INFINITE = -1, ALL_PROCESSOR_GROUPS = 0xFFFF };
enum { STACK_SIZE_PARAM_IS_A_RESERVATION = 0x10000 };

typedef void *HANDLE;
typedef uint16_t WORD;
typedef uint32_t DWORD;
typedef uint64_t DWORD_PTR;
typedef struct {
    int64_t QuadPart;
} LARGE_INTEGER;
typedef struct {
    DWORD_PTR Mask;
    WORD Group;
} GROUP_AFFINITY;

/* The test describes the machine here, and reads back where the last thread was moved. */
DWORD group_sizes[4];
WORD group_count, home_group;
DWORD_PTR process_mask, system_mask;
GROUP_AFFINITY moved_to;

static DWORD GetActiveProcessorCount(WORD group) {
    if (group == ALL_PROCESSOR_GROUPS)
        return group_sizes[0] + group_sizes[1] + group_sizes[2] + group_sizes[3];
    return group_sizes[group];
}

#define GetActiveProcessorGroupCount() group_count
#define GetProcessAffinityMask(self, process, all) (*(process) = process_mask, *(all) = system_mask)
#define GetThreadGroupAffinity(thread, affinity) ((affinity)->Group = home_group, 1)
#define SetThreadGroupAffinity(thread, affinity, previous) (moved_to = *(affinity))
#define CreateThread(...) (moved_to = (GROUP_AFFINITY){0, home_group}, &moved_to)

#define CloseHandle(handle) (void)0
#define CreateEventW(...) NULL
#define GetCurrentThreadId() 0
#define QueryPerformanceCounter(ticks) ((ticks)->QuadPart = 1)
#define QueryPerformanceFrequency(frequency) ((frequency)->QuadPart = 1)
#define SetEvent(event) (void)0
#define SwitchToThread() (void)0
#define WaitForSingleObject(...) (void)0
