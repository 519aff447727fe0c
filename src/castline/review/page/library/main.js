// Starts the library's page, and shows the view that the address names.

import "../shared/shell.js";
import { about } from "../shared/analyse.js";
import { $ } from "../shared/dom.js";
import { on } from "../shared/events.js";
import { connection } from "../shared/server.js";
import "./adding.js";
import { showPeople } from "./people.js";
import { showSearch } from "./search.js";
import { showVideos } from "./videos.js";

const VIEWS = { videos: showVideos, people: showPeople, search: showSearch };

function route() {
  const [name, query] = location.hash.slice(1).split("?");
  const shown = Object.hasOwn(VIEWS, name) ? name : "videos";
  for (const view of Object.keys(VIEWS)) {
    $(`#${view}-view`).hidden = view !== shown;
    $(`nav [href="#${view}"]`).ariaCurrent = view === shown ? "page" : null;
  }
  VIEWS[shown](new URLSearchParams(query));
}

addEventListener("hashchange", route);
addEventListener("pageshow", route);
on("lost reconnected", () => ($("#stopped").hidden = !connection.lost));
on("reconnected", route);

const { folder, single } = await about;
$("#title").textContent = folder;
document.body.classList.toggle("single", single);
