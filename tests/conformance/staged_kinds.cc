// Every kind of operation beyond TCP's, staged by an isolate.
#include <variant>

#include "weft/runtime/isolate.h"
#include "weft/tests/conformance/sockets.h"

namespace weft::conformance {
namespace {

using Completion =
    std::variant<UnixAccepted, UnixConnected, Received, ReceivedDatagram, Sent, Opened, FileRead,
                 Written, FileSize, Listed, Completed, LookedUp, Signalled>;

// Stages one operation, and passes on its completion.
struct Errand {
  Next init() { return begin(this) ? wait_io : crash("not staged"); }
  template <class Message>
    requires std::is_constructible_v<Completion, Message>
  Next on(Message message) const {
    return done_channel->try_send(Completion(std::move(message))) ? done : crash("unsent");
  }

  std::function<Result<>(Errand*)> begin;
  Channel<Completion>* done_channel;
};

class Desk {
 public:
  Desk() { EXPECT_TRUE(boot(std::move(IsolateSpec().add<Errand>()))); }

  template <class Message, class Begin>
  Message run(Begin begin) {
    EXPECT_OK(spawn_isolate_on(shard_++ % 2,
                               Errand{[begin](Errand* self) { return begin(*self); }, &done_}));
    return std::get<Message>(done_.recv().value());
  }

 private:
  Channel<Completion> done_{1};
  unsigned shard_ = 0;
};

#define STAGED(Message, operation, ...) \
  desk.run<Message>([&](Errand& self) { return stage::operation(self, __VA_ARGS__); })
#define EXPECT_COMPLETES(operation, ...) \
  EXPECT_EQ(STAGED(Completed, operation, __VA_ARGS__).error, std::error_code())

FIBER_TEST(StagedKinds, FilesAndDirectories, 2) {
  Desk desk;
  EXPECT_COMPLETES(make_directory, std::string("d"));
  File file = STAGED(Opened, open, std::string("d/a"), {.create = true}).file.value();
  EXPECT_EQ(STAGED(Written, write_at, file, Buffer("abc"), 1).count, 3U);
  EXPECT_COMPLETES(truncate, file, 3);
  EXPECT_EQ(STAGED(Written, append, file, Buffer("z"), 7).tag, 7U);
  EXPECT_COMPLETES(allocate, file, 0, 5);
  EXPECT_COMPLETES(sync, file);
  EXPECT_COMPLETES(sync_data, file);
  EXPECT_EQ(STAGED(FileSize, size, file).size, 5U);
  EXPECT_EQ(STAGED(FileRead, read_at, file, Buffer(10), 1).bytes.value().text(),
            std::string("abz\0", 4));
  EXPECT_COMPLETES(rename_file, "d/a", "d/b");
  EXPECT_EQ(STAGED(Completed, rename_file_if_free, "d/b", "d").error, std::errc::file_exists);
  EXPECT_COMPLETES(sync_directory, "d");
  EXPECT_THAT(STAGED(Listed, list_directory, "d").names.value(), ElementsAre("b"));
  EXPECT_COMPLETES(remove_file, "d/b");
  EXPECT_COMPLETES(remove_directory, "d");
  EXPECT_ERROR(STAGED(Opened, open, "d").file, std::errc::no_such_file_or_directory);
}

FIBER_TEST(StagedKinds, UnixStreamsAndPieces, 2) {
  Desk desk;
  UnixListener listener = UnixListener::listen("socket").value();
  UnixStream near = STAGED(UnixConnected, connect_unix, std::string("socket")).stream.value();
  UnixStream far = STAGED(UnixAccepted, accept, listener).stream.value();
  std::vector<Buffer> pieces;
  for (const std::string_view piece : {"", "ab", "c"}) pieces.emplace_back(piece);
  EXPECT_EQ(STAGED(Sent, send, near, std::move(pieces)).count, 3U);
  EXPECT_EQ(read_exactly(far, 1), "a");
  EXPECT_EQ(STAGED(Received, recv, far, Buffer(1)).bytes.value().text(), "b");
  EXPECT_EQ(STAGED(Received, recv, far).bytes.value().text(), "c");
}

FIBER_TEST(StagedKinds, Datagrams, 2) {
  Desk desk;
  UdpSocket socket = UdpSocket::bind(Address::loopback()).value();
  const Address address = socket.local_address().value();
  EXPECT_EQ(STAGED(Sent, send_to, socket, Buffer("abc"), address).count, 3U);
  EXPECT_OK(socket.connect(address));
  EXPECT_EQ(STAGED(Sent, send, socket, Buffer("d")).count, 1U);
  for (const std::string_view kept : {"ab", "d"}) {
    const auto got = STAGED(ReceivedDatagram, recv, socket, Buffer(2));
    EXPECT_EQ(std::tuple(got.bytes.value().text(), got.is_truncated, got.from),
              std::tuple(kept, kept == "ab", address));
  }
}

FIBER_TEST(StagedKinds, NamesAndSignals, 2) {
  Desk desk;
  EXPECT_THAT(STAGED(LookedUp, look_up_host, "localhost", 80).addresses.value(),
              testing::Contains(Address::loopback(80)));
  Signals signals = Signals::watch({SIGHUP}).value();
  raise_signal(SIGHUP);
  EXPECT_EQ(STAGED(Signalled, wait, signals).number, SIGHUP);
}

FIBER_TEST(StagedKinds, ARefusalLeavesTheBuffer, 2) {
  Desk desk;
  File file = File::open("a", {.create = true}).value();
  File closed;
  Buffer bytes("kept");
  const auto written = desk.run<Written>([&](Errand& self) {
    // NOLINTBEGIN(bugprone-use-after-move)
    EXPECT_ERROR(stage::append(self, closed, std::move(bytes)), std::errc::bad_file_descriptor);
    EXPECT_ERROR(stage::write_at(self, file, std::move(bytes), UINT64_MAX),
                 std::errc::invalid_argument);
    return stage::append(self, file, std::move(bytes));
    // NOLINTEND(bugprone-use-after-move)
  });
  EXPECT_EQ(written.count, 4U);
}

}  // namespace
}  // namespace weft::conformance
