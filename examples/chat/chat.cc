#include "weft/examples/chat/chat.h"

#include "weft/examples/chat/connection.h"
#include "weft/runtime/fiber.h"

namespace chat {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kClientsPerShard = 10'000;

void accept_clients(weft::TcpListener& listener) {
  for (unsigned guests = 0; !weft::is_cancelled();) {
    if (weft::Result<weft::TcpStream> stream = listener.accept()) {
      const unsigned shard = guests++ % weft::worker_count();
      // A client for whom there is no room is dropped, which closes its connection.
      std::ignore = weft::spawn_isolate_on(shard, Connection(std::move(*stream), guests));
    } else {
      std::ignore = weft::sleep(10ms);  // Running out of descriptors may pass.
    }
  }
}

}  // namespace

weft::IsolateSpec isolate_spec() {
  weft::IsolateSpec spec;
  spec.add<Connection>({.slots = kClientsPerShard})
      .add<Room>({.slots = 1, .mailbox_capacity = 65'535})
      .add<Adder>({.slots = 1, .mailbox_capacity = 1024});
  return spec;
}

weft::SupervisorSpec tree(weft::TcpListener& listener) {
  // The back-off keeps its restarts below this budget, so no client can make it escalate.
  weft::SupervisorSpec bots{
      .max_restarts = 100, .window = 1s, .backoff = 1ms, .max_backoff = 100ms};
  bots.add_isolate({.name = Adder::kName}, Adder());

  weft::SupervisorSpec root;
  root.add_isolate({.name = Room::kName}, [] { return Room(); })
      .add_supervisor({.name = "bots"}, std::move(bots))
      .add_fiber({.name = "acceptor"}, [&listener] { accept_clients(listener); });
  return root;
}

}  // namespace chat
