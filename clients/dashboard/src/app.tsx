import type { VNode } from "preact";
import { useErrorBoundary, useLayoutEffect } from "preact/hooks";
import { locked, token } from "./api/client";
import { connected } from "./api/events";
import type { KernelsReport } from "./api/types";
import { useReport } from "./api/use_report";
import { FleetView } from "./fleet/view";
import { KernelView } from "./kernel/view";
import { MatrixView } from "./matrix/view";
import { Card, Fault, Loaded, Subject } from "./parts/card";
import { TokenForm } from "./parts/token_form";
import { type View, change, linkTo, useAddress, views } from "./address";
import { PortabilityView } from "./portability/view";
import { storedText, useStore } from "./store";
import { selectionOf, subjectOf } from "./selection";
import { Welcome } from "./welcome";

const titles: Record<View, string> = {
  matrix: "Matrix",
  kernel: "Kernel",
  portability: "Portability",
  fleet: "Fleet and sweeps",
};

const components = { matrix: MatrixView, kernel: KernelView, portability: PortabilityView };

/** `light`, `dark`, or empty to follow the system. */
const theme = storedText("localStorage", "crosstune theme");

function ThemeSelect(): VNode {
  const chosen = useStore(theme);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = chosen;
  }, [chosen]);
  return (
    <select aria-label="Theme" value={chosen} onChange={(e) => theme.set(e.currentTarget.value)}>
      <option value="">System</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}

function PageHeader(): VNode {
  const { view, options } = useAddress();
  const kept = Object.fromEntries(
    ["kernel", "problem", "platform"].map((name) => [name, options.getAll(name)]),
  );
  return (
    <header class="masthead">
      <button class="skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip to the content
      </button>
      <a class="brand" href="#/matrix">
        <img src="assets/icon.svg" alt="" width={20} height={20} />
        crosstune
      </a>
      <nav aria-label="Views">
        {views.map((name) => (
          <a key={name} href={linkTo(name, kept)} aria-current={name === view && "page"}>
            {titles[name]}
          </a>
        ))}
      </nav>
      <ThemeSelect />
    </header>
  );
}

function Content({ kernels }: { kernels: KernelsReport }): VNode {
  const { view, options } = useAddress();
  const selection = selectionOf(options, kernels);
  const unnamed = view !== "fleet" && !options.has("kernel") && !options.has("group");
  // Or the view would switch to another kernel when a sweep makes that one the largest.
  useLayoutEffect(() => {
    if (unnamed && selection.kernel) change({ kernel: selection.kernel }, true);
  }, [unnamed, selection.kernel]);
  if (view === "fleet") return <FleetView kernels={kernels} />;
  if (kernels.kernels.length === 0) return <Welcome />;
  const Component = components[view];
  const group = options.get("group");
  return (
    <Subject.Provider value={group ? `${group} kernels` : subjectOf(selection)}>
      <Component kernels={kernels} selection={selection} />
    </Subject.Provider>
  );
}

function ErrorBoundary(): VNode {
  const address = useAddress();
  const kernels = useReport("kernels");
  const [fault, reset] = useErrorBoundary((error) => console.error(error)) as [unknown, () => void];
  // eslint-disable-next-line react-hooks/exhaustive-deps -- `reset` is new at every render
  useLayoutEffect(reset, [address]);
  if (fault instanceof Error) return <Fault text={`This view cannot be drawn: ${fault.message}`} />;
  return <Loaded report={kernels}>{(data) => <Content kernels={data} />}</Loaded>;
}

function TokenPrompt(): VNode {
  return (
    <Card title="This server needs a token" note="It shows you no results without one.">
      <Fault text={token.value && "The server refused this token."} />
      <TokenForm />
    </Card>
  );
}

export function App(): VNode {
  const { view, options } = useAddress();
  const isConnected = useStore(connected);
  const isLocked = useStore(locked);
  const about = view === "fleet" ? null : (options.get("group") ?? options.get("kernel"));
  const title = [titles[view], about].filter(Boolean).join(" · ");
  useLayoutEffect(() => {
    document.title = `${title} · crosstune`;
  }, [title]);
  const focused = document.activeElement;
  // A link that was followed may be gone, and the keys must not start again from the page's top.
  useLayoutEffect(() => {
    if (focused && !focused.isConnected && document.activeElement === document.body) {
      document.querySelector("main")?.focus({ preventScroll: true });
    }
  });
  return (
    <>
      <PageHeader />
      <div role="status" class="connection">
        {!isConnected && (
          <p>The connection to the server is lost. This may be out of date. Trying again…</p>
        )}
      </div>
      <main tabIndex={-1}>
        <h1 class="unseen">{title}</h1>
        {isLocked ? <TokenPrompt /> : <ErrorBoundary />}
      </main>
      <footer>
        <a href="v1/openapi.json">API</a>
        <a href="assets/licences.txt">Licences</a>
      </footer>
    </>
  );
}
