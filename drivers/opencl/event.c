/* Events, and the running of commands in an order that their queues and wait lists allow. */
#include "drivers/opencl/driver.h"

typedef void event_callback(cl_event event, cl_int status, void *user_data);

struct listener {
    event_callback *notify;
    void *user_data;
    cl_int status;
    struct listener *next;
};

struct _cl_event {
    struct object object;
    cl_command_queue queue; /* NULL for a user event */
    cl_command_type type;
    _Atomic(cl_int) status;
    bool profiled;
    cl_ulong queued_at, started_at, ended_at;
    struct listener *listeners;

    /* Until the command ends. It holds the events that it waits for first, and then the task's objects. */
    struct task task;
    void **held;
    size_t held_count, wait_count;
    cl_event next;
};

static struct {
    pthread_mutex_t lock; /* also over each event's listeners and times, and each queue's progress */
    pthread_cond_t progressed;
    cl_event pending, *end; /* in order of submission */
    bool busy;
    cl_ulong clock; /* in simulated nanoseconds */
} device = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, &device.pending, false, 1};

static void destroy(void *object)
{
    cl_event event = object;

    for (struct listener *each = event->listeners, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    object_release(event->queue);
}

/* Calls those that wait for a status that the event has reached. The lock must not be held. */
static void notify_listeners(cl_event event)
{
    for (;;) {
        pthread_mutex_lock(&device.lock);
        cl_int status = event->status;
        struct listener **link = &event->listeners;
        while (*link && (*link)->status < status)
            link = &(*link)->next;
        struct listener *due = *link;
        if (due)
            *link = due->next;
        pthread_mutex_unlock(&device.lock);
        if (!due)
            return;
        due->notify(event, status < 0 ? status : due->status, due->user_data);
        free(due);
    }
}

static void drop_task(cl_event event)
{
    if (event->task.discard)
        event->task.discard(event->task.data);
    free((void *)event->task.data);
    for (size_t i = 0; i < event->held_count; i++)
        object_release(event->held[i]);
    free((void *)event->held);
}

/* CL_COMPLETE, an error, or above CL_COMPLETE while the command must still wait. */
static cl_int wait_list_status(cl_event event)
{
    cl_int worst = CL_COMPLETE;

    for (size_t i = 0; i < event->wait_count; i++) {
        cl_int status = ((cl_event)event->held[i])->status;
        if (status < 0)
            return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        worst = MAX(worst, status);
    }
    return worst;
}

static bool waits_for_all_earlier(cl_event event)
{
    return !(event->queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) ||
           (!event->wait_count && (event->type == CL_COMMAND_MARKER || event->type == CL_COMMAND_BARRIER));
}

/* Removes the first command that may run from those that are pending. NULL where none may. */
static cl_event take_ready(void)
{
    cl_event *link = &device.pending, event;

    for (; (event = *link); link = &event->next) {
        cl_command_queue queue = event->queue;
        if (!queue->behind_barrier && !(queue->has_earlier && waits_for_all_earlier(event)) &&
            wait_list_status(event) <= CL_COMPLETE)
            break;
        queue->has_earlier = true;
        queue->behind_barrier |= event->type == CL_COMMAND_BARRIER;
    }
    for (cl_event passed = device.pending; passed != event; passed = passed->next)
        passed->queue->has_earlier = passed->queue->behind_barrier = false;
    if (event && !(*link = event->next))
        device.end = link;
    return event;
}

/* Takes the lock held, and gives it up while the command and the program's callbacks run. */
static void run_command(cl_event event)
{
    uint64_t nanoseconds = 0;
    cl_int status = wait_list_status(event), own_status = CL_SUCCESS;

    device.busy = true;
    event->status = CL_RUNNING;
    pthread_mutex_unlock(&device.lock);
    if (!status && event->task.run)
        status = own_status = event->task.run(event->task.data, &nanoseconds);

    pthread_mutex_lock(&device.lock);
    /* What is not timed takes one tick, since programs divide by durations. */
    event->started_at = device.clock;
    event->ended_at = device.clock += MAX(nanoseconds, 1);
    event->status = status;
    event->queue->unfinished--;
    if (own_status)
        event->queue->unreported_failure = own_status;
    device.busy = false;
    pthread_cond_broadcast(&device.progressed);
    pthread_mutex_unlock(&device.lock);

    notify_listeners(event);
    drop_task(event);
    object_release(event);
    pthread_mutex_lock(&device.lock);
}

/* Where the device is busy, the thread that keeps it so will go on to the rest. Takes the lock held. */
static bool run_one_ready(void)
{
    cl_event event = device.busy ? NULL : take_ready();
    if (event)
        run_command(event);
    return event;
}

static void run_all_ready(void)
{
    while (run_one_ready())
        continue;
}

static void await_progress(void)
{
    if (!run_one_ready())
        pthread_cond_wait(&device.progressed, &device.lock);
}

static cl_int take_failure(cl_command_queue queue)
{
    cl_int status = queue->unreported_failure;
    queue->unreported_failure = CL_SUCCESS;
    return status;
}

cl_int queue_drain(cl_command_queue queue)
{
    pthread_mutex_lock(&device.lock);
    while (queue->unfinished)
        await_progress();
    run_all_ready();
    cl_int status = take_failure(queue);
    pthread_mutex_unlock(&device.lock);
    return status;
}

static cl_int check_events(cl_context context, cl_uint count, const cl_event *events, cl_int invalid)
{
    for (cl_uint i = 0; i < count; i++)
        if (!object_is(events[i], KIND_EVENT))
            return invalid;
    for (cl_uint i = 0; i < count; i++)
        if (events[i]->object.context != (context ? context : events[0]->object.context))
            return CL_INVALID_CONTEXT;
    return CL_SUCCESS;
}

cl_int check_submission(const struct submission *submission)
{
    if (!object_is(submission->queue, KIND_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (!submission->wait_count != !submission->waits)
        return CL_INVALID_EVENT_WAIT_LIST;
    return check_events(submission->queue->object.context, submission->wait_count, submission->waits,
                        CL_INVALID_EVENT_WAIT_LIST);
}

static cl_event create_command(const struct submission *submission, const struct task *task)
{
    cl_command_queue queue = submission->queue;
    void *data = malloc(task->data_size + 1);
    void **held = (void **)calloc(submission->wait_count + task->held_count + 1, sizeof(void *));
    cl_event event =
        data && held ? object_create(KIND_EVENT, sizeof *event, queue->object.context, destroy) : NULL;

    if (!event) {
        if (task->discard)
            task->discard(task->data);
        free(data);
        free((void *)held);
        return NULL;
    }
    event->queue = object_retain(queue);
    event->type = submission->type;
    event->status = CL_SUBMITTED;
    event->profiled = queue->flags & CL_QUEUE_PROFILING_ENABLE;
    event->task = (struct task){.run = task->run, .discard = task->discard, .data = data};
    if (task->data_size)
        memcpy(data, task->data, task->data_size);
    event->held = held;
    event->wait_count = submission->wait_count;
    for (size_t i = 0; i < submission->wait_count; i++)
        held[event->held_count++] = object_retain(submission->waits[i]);
    for (size_t i = 0; i < task->held_count; i++)
        held[event->held_count++] = object_retain(task->held[i]);
    return event;
}

/* A command's failure is told by the first call that can: its own, a later blocking one, or clFinish. */
cl_int submit(const struct submission *submission, const struct task *task)
{
    cl_event event = create_command(submission, task);
    if (!event)
        return CL_OUT_OF_HOST_MEMORY;

    pthread_mutex_lock(&device.lock);
    event->queued_at = device.clock;
    event->queue->unfinished++;
    *device.end = object_retain(event);
    device.end = &event->next;
    while (submission->blocking && event->status > CL_COMPLETE)
        await_progress();
    run_all_ready();
    cl_int status = submission->blocking || event->status < 0 ? take_failure(event->queue) : CL_SUCCESS;
    if (!status && submission->blocking)
        status = event->status;
    pthread_mutex_unlock(&device.lock);

    if (submission->event && !status)
        *submission->event = event;
    else
        object_release(event);
    return status;
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    cl_int status = count && events ? check_events(NULL, count, events, CL_INVALID_EVENT) : CL_INVALID_VALUE;
    if (status)
        return status;

    pthread_mutex_lock(&device.lock);
    for (cl_uint i = 0; i < count; i++) {
        while (events[i]->status > CL_COMPLETE)
            await_progress();
        if (events[i]->status)
            status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    run_all_ready();
    pthread_mutex_unlock(&device.lock);
    return status;
}

cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret)
{
    if (!object_is(context, KIND_CONTEXT))
        return refuse(CL_INVALID_CONTEXT, errcode_ret);
    cl_event event = object_create(KIND_EVENT, sizeof *event, context, destroy);
    if (event) {
        event->type = CL_COMMAND_USER;
        event->status = CL_SUBMITTED;
    }
    return conclude(event, CL_SUCCESS, errcode_ret);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
    if (!object_is(event, KIND_EVENT) || event->queue)
        return CL_INVALID_EVENT;
    if (status > CL_COMPLETE)
        return CL_INVALID_VALUE;

    /* A thread that waits for the event may release it as soon as it has its status. */
    object_retain(event);
    pthread_mutex_lock(&device.lock);
    bool is_first = atomic_compare_exchange_strong(&event->status, &(cl_int){CL_SUBMITTED}, status);
    pthread_cond_broadcast(&device.progressed);
    run_all_ready();
    pthread_mutex_unlock(&device.lock);
    notify_listeners(event);
    object_release(event);
    return is_first ? CL_SUCCESS : CL_INVALID_OPERATION;
}

cl_int clSetEventCallback(cl_event event, cl_int status, event_callback *notify, void *user_data)
{
    if (!object_is(event, KIND_EVENT))
        return CL_INVALID_EVENT;
    if (!notify || status < CL_COMPLETE || status > CL_SUBMITTED)
        return CL_INVALID_VALUE;
    struct listener *listener = malloc(sizeof *listener);
    if (!listener)
        return CL_OUT_OF_HOST_MEMORY;

    /* The callback may release the event. */
    object_retain(event);
    pthread_mutex_lock(&device.lock);
    struct listener **link = &event->listeners;
    while (*link && (*link)->status >= status)
        link = &(*link)->next;
    *listener = (struct listener){notify, user_data, status, *link};
    *link = listener;
    pthread_mutex_unlock(&device.lock);
    notify_listeners(event);
    object_release(event);
    return CL_SUCCESS;
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t capacity, void *value, size_t *size)
{
    struct reply reply = {capacity, value, size};

    if (!object_is(event, KIND_EVENT))
        return CL_INVALID_EVENT;
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return REPLY(reply, cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT: return REPLY(reply, cl_context, event->object.context);
    case CL_EVENT_COMMAND_TYPE: return REPLY(reply, cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return REPLY(reply, cl_int, event->status);
    case CL_EVENT_REFERENCE_COUNT: return REPLY(reply, cl_uint, event->object.references);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t capacity, void *value,
                               size_t *size)
{
    struct reply reply = {capacity, value, size};

    if (!object_is(event, KIND_EVENT))
        return CL_INVALID_EVENT;
    if (!event->profiled || event->status != CL_COMPLETE)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    switch (name) {
    case CL_PROFILING_COMMAND_QUEUED:
    case CL_PROFILING_COMMAND_SUBMIT: return REPLY(reply, cl_ulong, event->queued_at);
    case CL_PROFILING_COMMAND_START: return REPLY(reply, cl_ulong, event->started_at);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE: return REPLY(reply, cl_ulong, event->ended_at);
    default: return CL_INVALID_VALUE;
    }
}
