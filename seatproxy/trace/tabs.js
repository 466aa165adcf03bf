// A row of tabs, of which one is chosen.

class Tabs {
  names = [];

  constructor(list, onChoice) {
    Object.assign(this, { list, onChoice });
  }

  /** `counts` has a number to show for some of the names. */
  offer(names, chosen, counts = {}) {
    if (names.join() !== this.names.join()) {
      const tab = (name) =>
        make("button", "", name, make("span", "count", counts[name]?.toLocaleString("en")));
      this.list.replaceChildren(...names.map((name) => withAttributes(tab(name), { role: "tab" })));
      names.forEach((name, index) => (this.list.children[index].onclick = () => this.choose(name)));
    }
    this.names = names;
    this.choose(chosen, false);
  }

  choose(name, byUser = true) {
    this.chosen = name;
    this.names.forEach((each, index) => (this.list.children[index].ariaSelected = each === name));
    this.onChoice(name, byUser);
  }

  move(by) {
    if (this.names.length)
      this.choose(this.names.at((this.names.indexOf(this.chosen) + by) % this.names.length));
  }
}
