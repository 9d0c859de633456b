# SPDX-License-Identifier: GPL-2.0-only
"""What the expressions of browser.py may use, in the HTML page and in the SVG file."""

SCRIPT = r"""
const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const text = (selector) => $(selector).textContent;
const named = (selector, start) => all(selector).find((one) => one.textContent.startsWith(start));

// A pane is "after", "before", "gone", "callers" or "callees". By default, a frame may be in any.
const frame = (start, pane) => named(`${pane ? `[data-pane=${pane}]` : ""} .frame`, start);

// Returns a frame's width, in percent of its graph's.
function share(start, pane) {
    const found = frame(start, pane);
    return found ? Math.round(100 * found.offsetWidth / found.parentNode.offsetWidth) : 0;
}

function pick(list, start) {
    $(list).value = named(`${list} option`, start).value;
    $(list).dispatchEvent(new Event("change"));
    return text("#total");
}

const rows = (table, count) => all(`${table} tbody tr`).slice(0, count)
    .map(({ cells }) => [...cells].map((cell) => cell.textContent).join(" ")).join("; ");
const pressed = () => all("nav [aria-pressed=true]").filter((one) => one.offsetWidth).map((one) => one.textContent);
const focused = () => document.activeElement.id || document.activeElement.className || document.activeElement.localName;
const cursor = () => text(".frame.cursor");

// Whether all of it lies in the window, and its middle can be clicked.
function isInView(element) {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight &&
        element.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
}

// Returns the lowest of WCAG's ratios between the elements' text and their own background. Any that can be seen through has none.
function leastContrast(selector) {
    const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const luminance = (colour) => {
        pen.clearRect(0, 0, 1, 1);
        pen.fillStyle = colour;
        pen.fillRect(0, 0, 1, 1);
        const [red, green, blue, alpha] = [...pen.getImageData(0, 0, 1, 1).data].map((part) => part / 255)
            .map((part) => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
        return alpha < 0.999 ? NaN : 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    const ratios = all(selector).map((element) => {
        const { color, backgroundColor, opacity } = getComputedStyle(element), ratio = luminance(color) / luminance(backgroundColor);
        return opacity < 1 ? NaN : Math.max(ratio, 1 / ratio);
    });
    return ratios.length ? Math.min(...ratios) : NaN;
}

// Returns the state whose colour the canvas has, halfway up and @along its width.
function colourAt(canvas, along) {
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen.drawImage(canvas, -Math.round(along * canvas.width), -Math.round(canvas.height / 2));
    const pixel = pen.getImageData(0, 0, 1, 1).data;
    const colour = `#${[...pixel.slice(0, 3)].map((part) => part.toString(16).padStart(2, "0")).join("")}`;
    return ["running", "waiting", "sleeping"].find((state) => getComputedStyle(canvas).getPropertyValue(`--${state}`) === colour) || "none";
}
"""
