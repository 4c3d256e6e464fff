#pragma once

#include "weft/runtime/io.h"

// Sends each client a number that no other gets, until the listener is closed or a drain begins.
void serve_tickets(weft::TcpListener& listener);
