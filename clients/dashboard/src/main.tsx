import "./api/first_answers";
import { render } from "preact";
import { followServer } from "./api/events";
import { App } from "./app";
import "./styles/page.css";
import "./styles/parts.css";
import "./styles/matrix.css";

void followServer();
render(<App />, document.getElementById("app") ?? document.body);
