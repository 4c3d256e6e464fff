#include "tickets.h"

#include <string>
#include <tuple>

#include "weft/runtime/fiber.h"

void serve_tickets(weft::TcpListener& listener) {
  weft::Atomic<long> next;
  weft::accept_each(listener, [&](weft::TcpStream client) {
    const long ticket = next.fetch_add(1);
    // A client that has gone loses its ticket.
    std::ignore = client.send_all(std::to_string(ticket) + "\n");
  });
}
