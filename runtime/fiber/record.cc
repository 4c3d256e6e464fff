#include "weft/runtime/fiber/record.h"

namespace weft::detail {

Label FiberRecord::label() const {
  Label label;
  if (!frame->given_name.empty()) return label << frame->given_name;
  label << "fiber#";
  if (frame->creator != kAnyWorker) label << frame->creator << ".";
  return label << frame->serial;
}

std::string FiberRecord::name() const {
  const std::string traced = traced_name(static_cast<const Task*>(this));
  return traced.empty() ? std::string(label().text()) : traced;
}

WaitReason WaitReason::plain(const char* words, Site site) {
  return {[](const void* text) { return WaitText{static_cast<const char*>(text)}; }, words, site};
}

}  // namespace weft::detail
