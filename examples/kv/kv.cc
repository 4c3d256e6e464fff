#include "weft/examples/kv/kv.h"

#include "weft/examples/kv/connection.h"
#include "weft/examples/kv/require.h"

namespace kv {

void serve(const Settings& settings, Raft& raft, LogFile& log) {
  weft::Signals signals = require(weft::Signals::watch({SIGTERM, SIGINT}), "watch for", "signals");
  Peers peers(settings);
  raft.restore(log.recover().state);
  weft::TcpListener listener = listen(settings.address);
  weft::log(weft::LogLevel::info, "is listening on ", listener.local_address()->to_string());

  Member member(raft, log, peers);
  weft::TaskGroup tasks;
  tasks.spawn({.name = "member"}, [&] { member.run(); });
  tasks.spawn({.name = "clients"}, [&] {
    weft::accept_each(listener,
                      [&](weft::TcpStream stream) { serve_client(member, std::move(stream)); },
                      {.name = "client"});
    tasks.cancel();  // Only now, since the last commands needed the member.
  });
  tasks.spawn({.name = "signals"}, [&] {
    if (signals.wait()) listener.close();
  });
  tasks.join();
}

}  // namespace kv
