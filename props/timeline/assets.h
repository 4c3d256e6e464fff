// The page's source files, which embed.sh defines.
#pragma once

#include <string_view>

namespace weft::props::assets {

extern const std::string_view page_html;
extern const std::string_view page_css;
extern const std::string_view model_js;
extern const std::string_view drawing_js;
extern const std::string_view controls_js;

}  // namespace weft::props::assets
