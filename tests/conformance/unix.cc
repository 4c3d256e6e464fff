#include "weft/tests/conformance/sockets.h"

namespace weft::conformance {
namespace {

using std::errc;

struct UnixPair {
  UnixListener listener = UnixListener::listen("socket").value();
  UnixStream near = UnixStream::connect("socket").value();
  UnixStream far = listener.accept().value();
};

HEAVY_FIBER_TEST(Unix, CarriesALongStreamAndHonoursHalfClose, 2) {
  const std::string text = numbers_up_to(1'000'000);
  UnixPair pair;
  TaskGroup sender;
  sender.spawn([&] {
    EXPECT_OK(pair.near.send_all({text, "!"}));
    EXPECT_OK(pair.near.shutdown_send());
    EXPECT_EQ(read_to_end(pair.near), "reply");
  });
  EXPECT_TRUE(read_to_end(pair.far) == text + "!");
  EXPECT_OK(pair.far.send_all("reply"));
  pair.far.close();
}

FIBER_TEST(Unix, AClosedPeerIsABrokenPipeAtOnceAndUnreadDataAReset, 1) {
  UnixPair pair;
  EXPECT_OK(pair.far.send_all("data"));
  EXPECT_OK(pair.near.send_all("unread"));
  pair.far.close();
  EXPECT_ERROR(pair.near.send("x"), errc::broken_pipe);
  EXPECT_EQ(read_exactly(pair.near, 4), "data");
  EXPECT_ERROR(pair.near.recv(), errc::connection_reset);
  EXPECT_EQ(read_to_end(pair.near), "");
}

FIBER_TEST(Unix, ItsFileOutlastsTheListener, 1) {
  EXPECT_ERROR(UnixStream::connect("socket"), errc::no_such_file_or_directory);
  EXPECT_OK(UnixListener::listen("socket"));
  EXPECT_ERROR(UnixStream::connect("socket"), errc::connection_refused);
  EXPECT_ERROR(UnixListener::listen("socket"), errc::address_in_use);
  EXPECT_OK(remove_file("socket"));
  EXPECT_OK(UnixListener::listen("socket"));
}

HEAVY_FIBER_TEST(Unix, SmallSendsFillTheBufferEarly, 1) {
  UnixPair pair;
  EXPECT_OK(pair.near.set_send_buffer_size(106'496));
  int sends = 0;
  while (pair.near.send("x", 0us)) ++sends;
  EXPECT_TRUE(sends > 100 && sends < 1000) << sends;
}

FIBER_TEST(Unix, APathIsNeverCut, 1) {
  const std::string longest(107, 'x');
  const UnixListener listener = UnixListener::listen(longest).value();
  EXPECT_OK(UnixStream::connect(longest));
  EXPECT_ERROR(UnixStream::connect(longest + 'x'), errc::filename_too_long);
  EXPECT_ERROR(UnixListener::listen(longest + 'x'), errc::filename_too_long);
  EXPECT_ERROR(UnixListener::listen(std::string("a\0b", 3)), errc::invalid_argument);
  EXPECT_ERROR(UnixStream::connect(""), errc::no_such_file_or_directory);
}

FIBER_TEST(Unix, PastTheBacklogAConnectWaits, 1) {
  UnixListener listener = UnixListener::listen("socket", 0).value();
  const UnixStream first = UnixStream::connect("socket").value();
  TaskGroup group;
  group.spawn([] { EXPECT_OK(UnixStream::connect("socket")); });
  EXPECT_ERROR(UnixStream::connect("socket", 2ms), Error::timed_out);
  EXPECT_OK(listener.accept());
  EXPECT_OK(listener.accept());
}

FIBER_TEST(Unix, CloseEndsTheCallsThatWait, 2) {
  UnixPair pair;
  TaskGroup group;
  group.spawn([&] { EXPECT_ERROR(pair.listener.accept(), Error::closed); });
  group.spawn([&] { EXPECT_ERROR(pair.near.recv(), Error::closed); });
  EXPECT_OK(sleep(200us));
  pair.listener.close();
  pair.near.close();
}

}  // namespace
}  // namespace weft::conformance
