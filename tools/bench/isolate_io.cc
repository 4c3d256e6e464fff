// The I/O workloads on isolates.
#include "weft/runtime/fiber.h"
#include "weft/runtime/io.h"
#include "weft/runtime/isolate.h"
#include "weft/tools/bench/io_workloads.h"

namespace bench {
namespace {

using namespace weft;

Next after(const Result<>& staged) { return require(staged), wait_io; }

struct Sender {
  Next init() { return left-- == 0 ? done : after(stage::send(*this, stream, Buffer(kChunk))); }
  Next on(Sent sent) { return require(!sent.error, "a send failed"), init(); }

  TcpStream stream;
  long left;
};

struct Receiver {
  Next init() { return left == 0 ? done : after(stage::recv(*this, stream, Buffer(kChunk))); }
  Next on(Received received) { return left -= received.bytes.value().size(), init(); }

  TcpStream stream;
  std::size_t left;
};

struct Caller {
  Next init() { return left-- == 0 ? done : after(stage::connect(*this, address)); }
  Next on(Connected made) {
    return made.stream.value().abort(), after(stage::accept(*this, *listener));
  }
  Next on(Accepted made) { return made.stream.value().abort(), init(); }

  TcpListener* listener;
  long left;
  Address address = listener->local_address().value();
};

struct Station {
  Next init() { return send(Buffer(kDatagram)); }
  Next send(Buffer bytes) {
    return left-- == 0 ? done : after(stage::send_to(*this, socket, std::move(bytes), address));
  }
  Next on(Sent /*sent*/) { return after(stage::recv(*this, socket, Buffer(kDatagram))); }
  Next on(ReceivedDatagram got) { return send(std::move(got.bytes.value())); }

  long left;
  UdpSocket socket = UdpSocket::bind(Address::loopback()).value();
  Address address = socket.local_address().value();
};

struct Reader {
  Next init() { return read(Buffer::aligned(kBlock)); }
  Next on(FileRead got) {
    require(got.bytes.value().size() == kBlock, "a read was short");
    index += kReaders;
    return read(std::move(*got.bytes));
  }
  Next read(Buffer room) {
    return index >= n
               ? done
               : after(stage::read_at(*this, *file, std::move(room), scattered_offset(index, n)));
  }

  File* file;
  long index;
  long n;
};

struct Appender {
  Next init() { return left-- == 0 ? done : after(stage::append(*this, *file, Buffer(kBlock))); }
  Next on(Written written) {
    return require(!written.error, "a write failed"), after(stage::sync(*this, *file));
  }
  Next on(Completed synced) { return require(!synced.error, "a sync failed"), init(); }

  File* file;
  long left;
};

// `prepare` and `start` run on a fiber. The time is from `start` until all is done.
template <class Prepare, class Start>
Measurement time_isolates(Parameters parameters, Prepare prepare, Start start) {
  Runtime runtime({.workers = parameters.threads});
  IsolateSpec spec;
  spec.add<Sender>().add<Receiver>().add<Caller>().add<Station>().add<Reader>().add<Appender>();
  spec.on_crash = [](const Crash& crash) { fail(crash.reason); };
  require(boot(runtime, std::move(spec)));
  if (const RunResult result = runtime.run(prepare); !result) fail(result.error().message);
  const Stopwatch stopwatch;
  require(runtime.run(start));
  return stopwatch.nanoseconds_each(parameters.n);
}

long share_of(long n, int number) { return (n + kClients - 1 - number) / kClients; }

Measurement bulk(Parameters parameters) {
  TcpListener listener = TcpListener::listen(Address::loopback()).value();
  Sender sender{.left = parameters.n};
  Receiver receiver{.left = parameters.n * kChunk};
  return time_isolates(
      parameters,
      [&] {
        sender.stream = TcpStream::connect(listener.local_address().value()).value();
        receiver.stream = listener.accept().value();
      },
      [&] {
        require(spawn_isolate(std::move(sender)) && spawn_isolate(std::move(receiver)),
                "no isolate");
      });
}

Measurement accepts(Parameters parameters) {
  TcpListener listener = TcpListener::listen(Address::loopback()).value();
  return time_isolates(
      parameters, [] {},
      [&] {
        for (int i = 0; i < kClients; ++i)
          require(spawn_isolate(Caller{&listener, share_of(parameters.n, i)}));
      });
}

Measurement udp(Parameters parameters) {
  return time_isolates(
      parameters, [] {},
      [&] {
        for (int i = 0; i < kClients; ++i)
          require(spawn_isolate(Station{share_of(parameters.n, i)}));
      });
}

template <bool kIsDirect>
Measurement reads(Parameters parameters) {
  const ScratchFile scratch(blocks_for(parameters.n));
  File file;
  return time_isolates(
      parameters,
      [&] {
        file = File::open(ScratchFile::kPath, {.direct = kIsDirect}).value();
        require(file.sync());
      },
      [&] {
        for (int i = 0; i < kReaders; ++i) require(spawn_isolate(Reader{&file, i, parameters.n}));
      });
}

Measurement appends(Parameters parameters) {
  const ScratchFile scratch(0);
  File file;
  return time_isolates(
      parameters, [&] { file = File::open(ScratchFile::kPath, {.write = true}).value(); },
      [&] { require(spawn_isolate(Appender{&file, parameters.n})); });
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return run("weft-isolates",
             {{"bulk", bulk},
              {"accept", accepts},
              {"udp", udp},
              {"read", reads<true>},
              {"read-cached", reads<false>},
              {"append", appends}},
             argc, argv);
}
