// What the tests do to a page and see of it. They go through its elements alone, as a user does.
const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const count = (selector) => all(selector).length;
const texts = (selector) => all(selector).map((element) => element.textContent);
const click = (selector) => one(selector).dispatchEvent(new MouseEvent("click", { bubbles: true }));
const press = (key) =>
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const selectedStep = () => Number(one(".row.selected").firstChild.textContent);

function type(text) {
  one("#search").value = text;
  one("#search").dispatchEvent(new Event("input"));
}

function scrollToFraction(fraction) {
  const element = one("#scroller");
  element.scrollTo(element.scrollWidth * fraction, element.scrollHeight * fraction);
  element.dispatchEvent(new Event("scroll"));
}

function isInside(inner, outer) {
  const [box, frame] = [inner, outer].map((selector) => one(selector).getBoundingClientRect());
  return box.left >= frame.left - 1 && box.right <= frame.right + 1 &&
    box.top >= frame.top - 1 && box.bottom <= frame.bottom + 1;
}

// Leaves only the result in the document, in characters that HTML does not escape.
function report(script) {
  let result;
  try {
    result = script();
  } catch (error) {
    result = error.stack;
  }
  const json = JSON.stringify(result).replace(/[^ -~]|[<>&]/g, (character) =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const output = document.createElement("output");
  output.textContent = json;
  document.body.replaceChildren(output);
}
