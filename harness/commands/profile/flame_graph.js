// Zooms the flame graph that holds this script, alone in its file or one of several on a page.
(() => {
  const graph = document.currentScript.parentNode.querySelector("[data-character]");
  const number = (element, name) => Number(element.getAttribute(name));
  const frames = Array.from(graph.children, (group) => {
    const [, box, label] = group.children;
    const left = number(box, "x");
    return { group, box, label, left, right: left + number(box, "width") };
  });
  const fullWidth = frames[0].right;

  const shortened = (name, room) =>
    name.length <= room ? name : room < 3 ? "" : name.slice(0, room - 1) + "…";

  function zoom(target) {
    const scale = fullWidth / (target.right - target.left);
    for (const { group, box, label, left, right } of frames) {
      const x = Math.max(left - target.left, 0) * scale;
      const width = (Math.min(right, target.right) - target.left) * scale - x;
      group.style.display = width > 0.1 ? "" : "none";
      box.setAttribute("x", x);
      box.setAttribute("width", Math.max(width, 0));
      label.setAttribute("x", x);
      const room = (width - 2 * number(label, "dx")) / number(graph, "data-character");
      label.textContent = shortened(group.dataset.name, Math.floor(room));
    }
  }
  for (const frame of frames) frame.group.addEventListener("click", () => zoom(frame));
})();
