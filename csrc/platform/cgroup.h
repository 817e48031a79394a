/* Linux containers' CPU quotas. */
#pragma once

/* Returns the tightest quota on a process's control group and its ancestors, in cores rounded up,
 * or INT_MAX if there is none. `membership` is the process's cgroup file; `root` is the mount. */
int cgroup_core_quota(const char *membership, const char *root);
