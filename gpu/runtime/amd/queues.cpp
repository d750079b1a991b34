// Streams and events, as OpenCL's command queues and markers.
//
// An event's time is taken on the host, when the library reports that the marker is reached. OpenCL's own
// times would not do: AMD's runtime gives a marker the card's time or the host's, according to what else is
// in the queue.
#include <condition_variable>
#include <memory>
#include <mutex>
#include <set>
#include <uv.h>

#include "gpu/runtime/amd/opencl.h"

namespace vendor
{

struct StreamState {
    cl_command_queue queue;
};

// One recording of an event. The library's thread writes it, and may do so after the event is destroyed.
struct Moment {
    std::mutex mutex;
    std::condition_variable changed;
    cl_int state = CL_QUEUED; // CL_COMPLETE once it has happened, and negative after a fault
    uint64_t nanoseconds = 0;
};

struct EventState {
    cl_event marker = nullptr;
    std::shared_ptr<Moment> moment;
};

static std::set<Stream> streams;

cl_command_queue queue_of(Stream stream)
{
    return stream->queue;
}

void finish_all_streams()
{
    for (Stream stream : streams)
        cl.clFinish(stream->queue);
}

Status create(Stream *stream)
{
    cl_int result;
    if (cl_command_queue queue =
            cl.clCreateCommandQueueWithProperties(cl.context, cl.device, nullptr, &result))
        streams.insert(*stream = new StreamState{queue});
    return check(result, "clCreateCommandQueueWithProperties");
}

Status destroy_stream(Stream stream)
{
    Status status = OPENCL(clReleaseCommandQueue, stream->queue);
    streams.erase(stream);
    delete stream;
    return status;
}

Status create_mark(Event *event)
{
    *event = new EventState;
    return success;
}

static void forget_marker(Event event)
{
    if (event->marker)
        cl.clReleaseEvent(event->marker);
    event->marker = nullptr;
}

Status destroy_event(Event event)
{
    forget_marker(event);
    delete event;
    return success;
}

static void CL_CALLBACK note_arrival(cl_event, cl_int state, void *reference)
{
    std::unique_ptr<std::shared_ptr<Moment>> owner(static_cast<std::shared_ptr<Moment> *>(reference));
    Moment &moment = **owner;
    std::lock_guard lock(moment.mutex);
    moment.nanoseconds = uv_hrtime();
    moment.state = state;
    moment.changed.notify_all();
}

Status record(Event event, Stream stream)
{
    forget_marker(event);
    event->moment = std::make_shared<Moment>();
    if (Status status = OPENCL(clEnqueueMarkerWithWaitList, stream->queue, 0, nullptr, &event->marker))
        return status;
    auto *reference = new std::shared_ptr<Moment>(event->moment);
    if (Status status = OPENCL(clSetEventCallback, event->marker, CL_COMPLETE, note_arrival, reference)) {
        delete reference;
        return status;
    }
    // AMD's runtime reports commands as complete only in batches, and a flush ends a batch. Without one here,
    // a search would be reported only when all those queued behind it had ended too.
    return OPENCL(clFlush, stream->queue);
}

Status hold_until(Stream stream, Event event)
{
    return OPENCL(clEnqueueBarrierWithWaitList, stream->queue, 1, &event->marker, nullptr);
}

Status query(Event event)
{
    std::lock_guard lock(event->moment->mutex);
    cl_int state = event->moment->state;
    if (state < 0)
        return keep_cause(faulted, "OpenCL error " + std::to_string(state) + " while the card ran a kernel");
    return state == CL_COMPLETE ? success : not_ready;
}

Status wait(Event event)
{
    Moment &moment = *event->moment;
    std::unique_lock lock(moment.mutex);
    moment.changed.wait(lock, [&] { return moment.state <= CL_COMPLETE; });
    lock.unlock();
    return query(event);
}

// The caller knows that both have happened, but their callbacks may still be on the way.
Status milliseconds_between(float *milliseconds, Event first, Event second)
{
    for (Event event : {first, second})
        if (Status status = wait(event))
            return status;
    *milliseconds = float(int64_t(second->moment->nanoseconds - first->moment->nanoseconds)) / 1e6F;
    return success;
}

} // namespace vendor
