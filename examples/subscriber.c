/* Prints every line crossing once and in order, from the oldest in the journal.
 * It follows docs/protocol.md, and uses nothing else of this project.
 *
 *   apt-get install libzmq3-dev libmsgpack-dev
 *   cc examples/subscriber.c -o subscriber -lzmq -lmsgpackc
 *   ./subscriber 127.0.0.1 5556
 */
#include <inttypes.h>
#include <msgpack.h>
#include <stdio.h>
#include <string.h>
#include <zmq.h>

#define TEXT(object) (int)(object).via.str.size, (object).via.str.ptr

static char journal[65];
static uint64_t handled; /* the last seq */

static int is(msgpack_object object, const char *text) {
    return object.type == MSGPACK_OBJECT_STR && object.via.str.size == strlen(text) &&
           !memcmp(object.via.str.ptr, text, strlen(text));
}

static msgpack_object get(msgpack_object map, const char *key) {
    for (uint32_t i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++)
        if (is(map.via.map.ptr[i].key, key)) return map.via.map.ptr[i].val;
    return (msgpack_object){MSGPACK_OBJECT_NIL, {.array = {0, NULL}}};
}

/* The result lives until the zone is cleared, or the bytes are freed. */
static msgpack_object unpack(const char *bytes, size_t size, msgpack_zone *zone) {
    msgpack_object object = {MSGPACK_OBJECT_NIL, {.u64 = 0}};
    msgpack_unpack(bytes, size, NULL, zone, &object);
    return object;
}

static void skip_to(uint64_t seq) {
    if (seq > handled) printf("gap %" PRIu64 " to %" PRIu64 "\n", handled + 1, seq);
    handled = seq;
}

static void handle(msgpack_object event) {
    skip_to(get(event, "seq").via.u64 - 1);
    if (is(get(event, "kind"), "line_crossed"))
        printf("%" PRIu64 " %.*s %.*s\n", handled + 1, TEXT(get(event, "line")),
               TEXT(get(event, "direction")));
    handled++;
}

/* One request. If no answer comes, the next health brings us here again. */
static void fetch(void *context, const char *endpoint, msgpack_zone *zone) {
    msgpack_sbuffer request = {0, NULL, 0};
    msgpack_packer packer = {&request, msgpack_sbuffer_write};
    msgpack_pack_map(&packer, 2);
    msgpack_pack_str_with_body(&packer, "topic", 5);
    msgpack_pack_str_with_body(&packer, "event", 5);
    msgpack_pack_str_with_body(&packer, "after", 5);
    msgpack_pack_uint64(&packer, handled);

    void *asker = zmq_socket(context, ZMQ_REQ);
    zmq_setsockopt(asker, ZMQ_RCVTIMEO, &(int){3000}, sizeof(int));
    zmq_setsockopt(asker, ZMQ_LINGER, &(int){0}, sizeof(int));
    zmq_connect(asker, endpoint);
    zmq_send(asker, request.data, request.size, 0);
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    zmq_msg_recv(&frame, asker, 0);
    msgpack_object answer = unpack(zmq_msg_data(&frame), zmq_msg_size(&frame), zone);
    if (is(get(answer, "type"), "Replay") && is(get(answer, "journal"), journal)) {
        msgpack_object_array pairs = get(answer, "messages").via.array;
        for (uint32_t i = 0; i < pairs.size; i++) {
            msgpack_object_bin body = pairs.ptr[i].via.array.ptr[1].via.bin;
            handle(unpack(body.ptr, body.size, zone));
        }
        if (!pairs.size) skip_to(get(answer, "last").via.u64);
    }
    zmq_msg_close(&frame);
    zmq_close(asker);
    msgpack_sbuffer_destroy(&request);
}

int main(int count, char **arguments) {
    if (count != 3) return fprintf(stderr, "usage: subscriber HOST PORT\n"), 2;
    char endpoint[300], run[65] = "", topic[16], announced[300];
    void *context = zmq_ctx_new(), *stream = zmq_socket(context, ZMQ_SUB);
    snprintf(endpoint, sizeof endpoint, "tcp://%s:%s", arguments[1], arguments[2]);
    zmq_setsockopt(stream, ZMQ_SUBSCRIBE, "event", 5);
    zmq_setsockopt(stream, ZMQ_SUBSCRIBE, "health", 6);
    if (zmq_connect(stream, endpoint)) return perror(endpoint), 2;
    setvbuf(stdout, NULL, _IOLBF, 0);
    msgpack_zone *zone = msgpack_zone_new(4096);
    zmq_msg_t frame;
    zmq_msg_init(&frame);

    while (zmq_recv(stream, topic, sizeof topic, 0) >= 0 && zmq_msg_recv(&frame, stream, 0) >= 0) {
        msgpack_zone_clear(zone);
        msgpack_object message = unpack(zmq_msg_data(&frame), zmq_msg_size(&frame), zone);
        if (get(message, "v").via.u64 != 1) continue;
        if (topic[0] == 'e') {
            if (is(get(message, "run"), run) && get(message, "seq").via.u64 == handled + 1)
                handle(message);
            continue;
        }
        msgpack_object status = get(message, "journal");
        if (!is(get(status, "id"), journal)) handled = 0;
        snprintf(journal, sizeof journal, "%.*s", TEXT(get(status, "id")));
        snprintf(run, sizeof run, "%.*s", TEXT(get(message, "run")));
        snprintf(announced, sizeof announced, "%.*s", TEXT(get(status, "replay")));
        if (get(get(status, "last"), "event").via.u64 > handled && strrchr(announced, ':')) {
            snprintf(endpoint, sizeof endpoint, "tcp://%s%s", arguments[1], strrchr(announced, ':'));
            fetch(context, endpoint, zone);
        }
    }
    return 1;
}
