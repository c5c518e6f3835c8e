/** Starts the page. The command joins these modules into one script, so their top-level names must differ. */

import { startChart } from "./chart.js";
import { startDuel } from "./duel.js";
import { startLeaderboard } from "./leaderboard.js";

document.documentElement.classList.add("live");
startLeaderboard();
startChart();
startDuel();
