#include "weft/examples/chat/room.h"

namespace chat {

void Room::on(weft::Call<Say> call) {
  lines_.push_back(std::move(call->line));
  if (lines_.size() > kLinesKept) lines_.pop_front();
  ++said_;
  for (auto& [id, listener] : listeners_) listener.reply(news_from(said_ - 1));
  listeners_.clear();
  call.reply();
}

void Room::on(weft::Call<Listen> call) {
  if (!call->next) {
    if (weft::monitor(*this, weft::sender())) call.reply("* welcome\n", said_);
  } else if (*call->next < said_) {
    call.reply(news_from(*call->next));
  } else {
    listeners_.emplace(weft::sender(), std::move(call));
  }
}

News Room::news_from(std::uint64_t first) const {
  const std::uint64_t oldest = said_ - lines_.size();
  News news{"", std::max(first, oldest)};
  if (first < oldest) news.text = "* you missed " + std::to_string(oldest - first) + " lines\n";
  while (news.next < said_ && news.text.size() < weft::Buffer::kBlockSize / 2) {
    news.text += lines_[news.next++ - oldest];
  }
  return news;
}

}  // namespace chat
