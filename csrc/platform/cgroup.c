#include "platform/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_SIZE = 8192 };

/* Reads up to two numbers. A missing file or the word "max" gives zeros. */
static void read_numbers(const char *folder, const char *name, long numbers[2]) {
    char path[PATH_SIZE + 32], text[64] = "", *rest;
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    if (file) {
        if (!fgets(text, sizeof text, file))
            text[0] = '\0';
        (void)fclose(file);
    }
    numbers[0] = strtol(text, &rest, 10);
    numbers[1] = strtol(rest, NULL, 10);
}

static int folder_quota(const char *folder) {
    long quota[2], period[2];
    read_numbers(folder, "cpu.max", quota);
    if (quota[0] <= 0) {
        read_numbers(folder, "cpu.cfs_quota_us", quota);
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    long cores = quota[0] > 0 && quota[1] > 0 ? (quota[0] - 1) / quota[1] + 1 : INT_MAX;
    return cores < INT_MAX ? (int)cores : INT_MAX;
}

int cgroup_core_quota(const char *membership, const char *root) {
    FILE *file = fopen(membership, "r");
    if (!file)
        return INT_MAX;
    int tightest = INT_MAX;
    char line[PATH_SIZE / 2], folder[PATH_SIZE];
    /* Each line is id:controllers:path. Version 2 lists no controllers. */
    while (fgets(line, sizeof line, file)) {
        char *controllers = strchr(line, ':');
        char *group = controllers ? strchr(++controllers, ':') : NULL;
        if (!group)
            continue;
        *group++ = '\0';
        if (*controllers && !strstr(controllers, "cpu"))
            continue;
        for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
            *end = '\0';
            (void)snprintf(folder, sizeof folder, "%s/%s%s", root, controllers, group);
            int quota = folder_quota(folder);
            tightest = quota < tightest ? quota : tightest;
        }
    }
    (void)fclose(file);
    return tightest;
}
