// Each case is a mistake that must not compile.
#include "weft/runtime/isolate.h"

// NOLINTBEGIN(misc-use-internal-linkage): the messages are to have plain names.
struct Withdraw {
  using Reply = long;
};
struct Audit {
  using Reply = long;
};
struct Ledger {
  std::array<char, 1000> entries;
};

struct Account {
  void on(weft::Call<Audit> call);
  void on(const Ledger& ledger);

  void misuse([[maybe_unused]] weft::Handle<Account> other) {
#ifdef WRONG_MESSAGE
    other.send(Withdraw()).value();
#elifdef WRONG_REQUEST
    other.call(Withdraw()).value();
#elifdef NO_REPLY_HANDLER
    other.call(*this, Audit()).value();
#elifdef NO_COMPLETION_HANDLER
    weft::stage::recv(*this, stream).value();
#elifdef NO_END_HANDLER
    weft::monitor(*this, other).value();
#elifdef HUGE_MESSAGE
    other.send(Ledger()).value();
#endif
    stream.close();
  }

  weft::TcpStream stream;
};
// NOLINTEND(misc-use-internal-linkage)
