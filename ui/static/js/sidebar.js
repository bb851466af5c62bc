// The sidebar's two tabs, and the drawer that it becomes on a narrow screen.

import { byId } from "./dom.js";

const tabs = [...document.querySelectorAll("#sidebar [role=tab]")];

export function selectTab(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}

export const drawerIsOpen = () => document.body.classList.contains("drawer");

export function setDrawer(open) {
  if (open === drawerIsOpen()) return;
  document.body.classList.toggle("drawer", open);
  byId("menu").ariaExpanded = open;
  document.querySelector("main").inert = byId("bar").inert = byId("skip").inert = open;
  (open ? document.querySelector("#sidebar button") : byId("menu")).focus();
}

for (const [n, tab] of tabs.entries()) {
  tab.addEventListener("click", () => selectTab(tab));
  tab.addEventListener("keydown", ({ key }) => {
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    selectTab(tabs[1 - n]);
    tabs[1 - n].focus();
  });
}
byId("menu").addEventListener("click", () => setDrawer(true));
byId("scrim").addEventListener("click", () => setDrawer(false));
// The menu button is shown only while the window is narrow enough for a drawer.
addEventListener("resize", () => byId("menu").offsetParent || setDrawer(false));
