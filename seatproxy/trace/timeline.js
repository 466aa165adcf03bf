// The ruler, with a mark for each step, line of output and new window, and the filmstrip under them.

class Timeline {
  #node = $("timeline");
  #from = began;
  #to = ended;
  #step;
  #filming = Promise.resolve();

  constructor(onStep) {
    let pressedAt = null;
    const node = this.#node;
    node.onpointerdown = (event) => {
      if (event.button || event.target.closest("button")) return;
      pressedAt = event.clientX;
      node.setPointerCapture(event.pointerId);
    };
    node.onpointermove = (event) => {
      const isSweeping = pressedAt !== null && Math.abs(event.clientX - pressedAt) > 4;
      $("sweep").hidden = !isSweeping;
      if (isSweeping) this.#place($("sweep"), ...this.#timesBetween(pressedAt, event.clientX));
      this.#preview(event.clientX);
    };
    node.onpointerup = (event) => {
      if (pressedAt === null) return;
      if (!$("sweep").hidden) this.zoom(...this.#timesBetween(pressedAt, event.clientX));
      else if (steps.length) onStep(this.#stepUnder(event.clientX));
      $("sweep").hidden = true;
      pressedAt = null;
    };
    node.onpointerleave = () => ($("preview").hidden = true);
    $("whole-run").onclick = () => this.zoom();
    new ResizeObserver(() => this.#draw()).observe(node);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.#draw();
  }

  zoom(from = began, to = ended) {
    [this.#from, this.#to] = [from, Math.max(to, from + 0.001)];
    $("whole-run").hidden = from === began && to === ended;
    this.#draw();
  }

  show(step) {
    this.#step = step;
    if (step.until < this.#from || step.time > this.#to) {
      const length = this.#to - this.#from;
      const from = clamp(step.time - length / 2, began, ended - length);
      this.zoom(from, from + length);
    }
    this.#place($("span"), step.time, step.until);
  }

  #x = (time) => ((time - this.#from) / (this.#to - this.#from)) * this.#node.clientWidth;
  #time = (x) => this.#from + clamp((x + scrollX) / this.#node.clientWidth, 0, 1) * (this.#to - this.#from);
  #timesBetween = (one, other) => [this.#time(Math.min(one, other)), this.#time(Math.max(one, other))];

  #place(node, from, to) {
    const [left, right] = [from, to].map((time) => clamp(this.#x(time), 0, this.#node.clientWidth - 2));
    Object.assign(node.style, { left: `${left}px`, width: `${right - left}px` });
  }

  /** A short step is narrower than the pointer is exact, so one that is near counts. */
  #stepUnder(x) {
    const [time, near] = [this.#time(x), stepAt(this.#time(x + 3))];
    return time <= stepAt(time).until ? stepAt(time) : near;
  }

  async #preview(x) {
    const [time, preview] = [this.#time(x), $("preview")];
    const [view, step] = [film[indexAt(film, time)]?.view, steps.length && this.#stepUnder(x)];
    preview.hidden = false;
    preview.style.left = `${clamp(x - 170, 4, this.#node.clientWidth - 344)}px`;
    preview.lastChild.textContent =
      clock(time) + (step ? ` · ${step.title} ${step.summary}` : "");
    preview.firstChild.hidden = !hasFile(view?.frame);
    if (!preview.firstChild.hidden && this.previewed !== view) {
      this.previewed = view;
      preview.firstChild.src = await pictureAddress(view, 680).catch(() => "");
    }
  }

  #draw() {
    const canvas = this.#node.querySelector("canvas");
    const [width, style, pen] = [canvas.clientWidth, getComputedStyle(canvas), canvas.getContext("2d")];
    [canvas.width, canvas.height] = [width * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const use = (colour) => (pen.fillStyle = style.getPropertyValue(colour));
    const bar = (from, to, top, height) => {
      const left = this.#x(from);
      pen.fillRect(
        left <= width ? Math.min(left, width - 2) : left,
        top,
        Math.max(2, this.#x(to) - left - 1),
        height,
      );
    };

    const least = ((this.#to - this.#from) * 90) / Math.max(width, 90);
    const stride = [1, 2, 5, 10]
      .map((each) => each * 10 ** Math.floor(Math.log10(least)))
      .find((each) => each >= least);
    pen.font = `10.5px ${style.fontFamily}`;
    for (let tick = Math.ceil((this.#from - began) / stride); began + tick * stride < this.#to; tick++) {
      const x = Math.round(this.#x(began + tick * stride));
      use("--line");
      pen.fillRect(x, 0, 1, 36);
      use("--dim");
      pen.fillText(`${Number((tick * stride).toFixed(4))} s`, x + 4, 12);
    }
    use("--accent");
    for (const step of steps) bar(step.time, step.until, 18, 8);
    use("--bad");
    for (const step of failures.filter((each) => !each.wasCaught)) bar(step.time, step.until, 17, 10);
    use("--warn");
    for (const time of new Set(output.map((line) => line.time))) bar(time, time, 29, 4);

    const flag = ({ time, title }) => {
      const node = withAttributes(make("span"), { role: "img", title: `New window: ${title}` });
      node.style.left = `${this.#x(time)}px`;
      return node;
    };
    const shown = windows.filter(({ time }) => time >= this.#from && time <= this.#to);
    $("new-windows").replaceChildren(...shown.map(flag));

    this.#drawFilm(width);
    if (this.#step) this.#place($("span"), this.#step.time, this.#step.until);
  }

  /** Each cell has what the app showed at that cell's end. */
  #drawFilm(width) {
    const shape = film.find((each) => each.view)?.view;
    const cells = shape ? Math.ceil(width / clamp((50 * shape.width) / shape.height, 50, 120)) : 0;
    const cell = (_, index) => {
      const view = film[indexAt(film, this.#time((width * (index + 1)) / cells - scrollX))]?.view;
      if (!hasFile(view?.frame)) return make("span");
      const image = withAttributes(make("img"), { alt: "", decoding: "async" });
      // One at a time, so that the step's own picture need not wait for them all.
      this.#filming = this.#filming
        .then(async () => image.isConnected && (image.src = await pictureAddress(view, 240)))
        .catch(() => image.replaceWith(make("span")));
      return image;
    };
    $("film").replaceChildren(...Array.from({ length: cells }, cell));
  }
}
