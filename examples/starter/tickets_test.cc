#include "tickets.h"

#include <set>
#include <string>

#include "weft/props/property.h"

namespace {

std::string fetch_ticket(weft::Address server) {
  weft::TcpStream stream = weft::TcpStream::connect(server).value();
  std::string ticket;
  while (!ticket.ends_with('\n')) ticket += stream.recv().value().text();
  return ticket;
}

WEFT_PROPERTY(Tickets, AreAllDifferent, (std::uint8_t size)) {
  auto listener = weft::TcpListener::listen(weft::Address::loopback(0)).value();
  const weft::Address address = listener.local_address().value();
  weft::TaskGroup server;
  server.spawn([&] { serve_tickets(listener); });

  weft::Mutex mutex;
  std::set<std::string> seen;
  weft::TaskGroup clients;
  for (int i = 0; i < size % 5; ++i) {
    clients.spawn({.name = "client"}, [&] {
      const std::string ticket = fetch_ticket(address);
      const weft::Lock lock(mutex);
      EXPECT_TRUE(seen.insert(ticket).second) << "given twice: " << ticket;
    });
  }
  clients.join();
  server.cancel();
}

}  // namespace
