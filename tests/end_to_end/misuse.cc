// Each case is a mistake that must not compile.
#include "weft/runtime/isolate.h"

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
#if defined(WRONG_MESSAGE)
    other.send(Withdraw()).value();
#elif defined(WRONG_REQUEST)
    other.call(Withdraw()).value();
#elif defined(NO_REPLY_HANDLER)
    other.call(*this, Audit()).value();
#elif defined(NO_COMPLETION_HANDLER)
    weft::stage::recv(*this, stream).value();
#elif defined(NO_END_HANDLER)
    weft::monitor(*this, other).value();
#elif defined(HUGE_MESSAGE)
    other.send(Ledger()).value();
#endif
    stream.close();
  }

  weft::TcpStream stream;
};
