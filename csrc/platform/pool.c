#include "platform/pool.h"

#include "platform/compiler.h"
#include "platform/cpu.h"
#include "platform/system.h"

/* Long enough to span the Python between two frames of a loop; a wake-up costs tens of
 * microseconds. */
static const uint64_t SPIN_NANOSECONDS = 200000;

typedef enum { IDLE, INVITED, WORKING } WorkerState;

typedef struct {
    _Alignas(CACHE_LINE) atomic_int state;
    atomic_bool asleep;
    Doorbell *bell;
    ThreadStart start;
    /* Each worker starts on its own run of jobs, and then helps with the others'. Neighbouring
     * jobs share data, which so stays in one core's cache, even from frame to frame. */
    _Alignas(CACHE_LINE) atomic_size_t next_job;
    size_t end_job;
} Worker;

static struct {
    atomic_bool busy; /* whoever sets this owns the other fields */
    bool handles_forks;
    int last_started;
    Team team;
    Job *job;
    void *context;
    Worker workers[MAX_THREADS]; /* worker 0 is the caller */
} pool;

static void drain_jobs(int self) {
    for (int k = 0; k < pool.team.threads; k++) {
        Worker *owner = &pool.workers[(self + k) % pool.team.threads];
        while (atomic_load_explicit(&owner->next_job, memory_order_relaxed) < owner->end_job) {
            size_t index = atomic_fetch_add_explicit(&owner->next_job, 1, memory_order_relaxed);
            if (task_stopped(pool.team.task))
                return;
            if (index < owner->end_job)
                pool.job(pool.context, index, self);
        }
    }
}

static bool change_state(Worker *worker, WorkerState from, WorkerState to) {
    int expected = (int)from;
    return atomic_compare_exchange_strong(&worker->state, &expected, (int)to);
}

/* Yielding now and then lets a thread that shares this core get on. */
static void spin_once(unsigned *spins) {
    if (++*spins % 256)
        cpu_relax();
    else
        system_yield();
}

static void await_invitation(Worker *worker) {
    uint64_t bedtime = system_nanoseconds() + SPIN_NANOSECONDS;
    for (unsigned spins = 0; worker->state != INVITED; spin_once(&spins)) {
        if (spins % 64 || system_nanoseconds() < bedtime)
            continue;
        /* The caller writes `state` and then reads `asleep`, so one side sees the other. */
        worker->asleep = true;
        if (worker->state != INVITED)
            doorbell_wait(worker->bell);
        worker->asleep = false;
        bedtime = system_nanoseconds() + SPIN_NANOSECONDS;
    }
}

static void serve(void *argument) {
    Worker *worker = argument;
    cpu_standard_floats();
    for (;;) {
        await_invitation(worker);
        if (change_state(worker, INVITED, WORKING)) {
            drain_jobs((int)(worker - pool.workers));
            worker->state = IDLE;
        }
    }
}

/* Only the forking thread lives on. The old doorbells may be locked, so they are abandoned. */
static void forget_threads(void) {
    for (int k = 1; k < MAX_THREADS; k++) {
        pool.workers[k].state = IDLE;
        pool.workers[k].asleep = false;
    }
    pool.last_started = 0;
    pool.busy = false;
}

/* Returns how many threads there are to work with, which is fewer if the system refuses more. */
static int start_threads(int wanted) {
    if (!pool.handles_forks)
        system_on_fork_child(forget_threads);
    pool.handles_forks = true;
    while (pool.last_started + 1 < wanted) {
        Worker *worker = &pool.workers[pool.last_started + 1];
        worker->bell = doorbell_create();
        worker->start = (ThreadStart){serve, worker};
        if (!worker->bell)
            break;
        if (!system_start_thread(&worker->start)) {
            doorbell_destroy(worker->bell);
            break;
        }
        pool.last_started++;
    }
    return MIN(wanted, pool.last_started + 1);
}

static void run_on_pool(Team team, size_t count, Job *job, void *context) {
    team.threads = start_threads(team.threads);
    pool.team = team;
    pool.job = job;
    pool.context = context;
    for (int k = 0; k < team.threads; k++) {
        size_t threads = (size_t)team.threads;
        atomic_store_explicit(&pool.workers[k].next_job, count * k / threads, memory_order_relaxed);
        pool.workers[k].end_job = count * (k + 1) / threads;
    }
    for (int k = 1; k < team.threads; k++)
        atomic_store_explicit(&pool.workers[k].state, INVITED, memory_order_release);
    atomic_thread_fence(memory_order_seq_cst);
    for (int k = 1; k < team.threads; k++)
        if (pool.workers[k].asleep)
            doorbell_ring(pool.workers[k].bell);

    drain_jobs(0);

    /* A worker that has not woken yet is not waited for. */
    for (int k = 1; k < team.threads; k++) {
        Worker *worker = &pool.workers[k];
        if (worker->state == INVITED && change_state(worker, INVITED, IDLE))
            continue;
        for (unsigned spins = 0; worker->state != IDLE; spin_once(&spins))
            if (spins % 256 == 255)
                task_stopped(team.task);
    }
}

Team team_for(Team team, size_t work, size_t grain) {
    return (Team){team.task, (int)MIN((size_t)team.threads, MAX(work / grain, 1))};
}

bool parallel_for(Team team, size_t count, Job *job, void *context) {
    team = team_for(team, count, 1);
    if (team.threads > 1 && !atomic_exchange(&pool.busy, true)) {
        run_on_pool(team, count, job, context);
        pool.busy = false;
    } else {
        for (size_t index = 0; index < count && !task_stopped(team.task); index++)
            job(context, index, 0);
    }
    return team.task->status == TASK_OK;
}

typedef struct {
    size_t size, grain;
    RangeJob *job;
    void *context;
} Ranges;

static void run_range(void *context, size_t index, int worker) {
    const Ranges *ranges = context;
    size_t begin = index * ranges->grain;
    ranges->job(ranges->context, begin, MIN(begin + ranges->grain, ranges->size), worker);
}

bool parallel_ranges(Team team, size_t size, size_t grain, RangeJob *job, void *context) {
    Ranges ranges = {size, grain, job, context};
    return parallel_for(team_for(team, size, grain), ceil_divide(size, grain), run_range, &ranges);
}

/* The items lie end to end. A range takes the pieces that start within it, so that small items
 * share a job. */
typedef struct {
    const size_t *ends;
    size_t count;
    uint32_t grain;
    PieceJob *job;
    void *context;
} Pieces;

static void run_pieces(void *context, size_t begin, size_t end, int worker) {
    const Pieces *pieces = context;
    size_t item = 0;
    for (size_t beyond = pieces->count; item < beyond;) {
        size_t middle = (item + beyond) / 2;
        if (pieces->ends[middle] <= begin)
            item = middle + 1;
        else
            beyond = middle;
    }
    for (; item < pieces->count; item++) {
        size_t start = item ? pieces->ends[item - 1] : 0, size = pieces->ends[item] - start;
        if (start >= end)
            break;
        size_t first =
            start < begin ? ceil_divide(begin - start, pieces->grain) * pieces->grain : 0;
        if (first < size)
            pieces->job(pieces->context, item, (uint32_t)first,
                        (uint32_t)MIN(first + pieces->grain, size), worker);
    }
}

bool parallel_pieces(Team team, size_t *sizes, size_t count, uint32_t grain, PieceJob *job,
                     void *context) {
    for (size_t item = 1; item < count; item++)
        sizes[item] += sizes[item - 1];
    Pieces pieces = {sizes, count, grain, job, context};
    return parallel_ranges(team, count ? sizes[count - 1] : 0, grain, run_pieces, &pieces);
}
