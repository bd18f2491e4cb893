import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { useFault } from "../api/use_fault";
import { post, token } from "../api/client";
import { readOnly } from "../api/events";
import type { KernelsReport, Platform, Problem } from "../api/types";
import { Card, Fault } from "../parts/card";
import { CopyLine, Select, TextField } from "../parts/fields";
import { PlatformPicker } from "../parts/platform_picker";
import { TokenForm } from "../parts/token_form";
import { useStore } from "../store";

interface StartProps {
  kernels: KernelsReport;
  platforms: Platform[] | undefined;
}

/** A second click on Start within this time belongs to the first. */
const doubleClickMs = 1500;

/** From text like `nx=256,ny=256`, or none. For other text, it returns what is wrong. */
function parseProblem(text: string): Problem | string {
  const sizes: [string, number][] = [];
  for (const part of text ? text.split(",") : []) {
    const [, name, size] = /^\s*(\w+)\s*=\s*(\d{1,15})\s*$/.exec(part) ?? [];
    if (name === undefined) return `Problem: "${text}" is not like nx=256,ny=256.`;
    if (sizes.some(([given]) => given === name)) return `Problem: ${name} is given twice.`;
    sizes.push([name, Number(size)]);
  }
  return Object.fromEntries(sizes);
}

function SweepForm({
  kernels,
  platforms,
  onFault,
}: StartProps & { onFault: (text: string) => void }): VNode {
  const own = kernels.kernels
    .filter(({ version }) => version !== "imported")
    .map(({ name }) => name);
  const names = [...new Set([...kernels.suite, ...own])];
  const [fields, setFields] = useState({
    kernel: names[0] ?? "",
    problem: "",
    budget: "",
    strategy: "",
  });
  const [chosen, setChosen] = useState<string[]>([]);
  const [sending, setSending] = useState(false);
  const started = useRef({ request: "", until: 0 });
  const bind = (
    name: keyof typeof fields,
  ): { value: string; onChange: (value: string) => void } => ({
    value: fields[name],
    onChange: (value) => setFields((before) => ({ ...before, [name]: value })),
  });
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    const problem = parseProblem(fields.problem);
    if (typeof problem === "string") return onFault(problem);
    if (!token.value) return onFault("Give a token first.");
    const { kernel, budget, strategy } = fields;
    const search = { budget: budget || undefined, strategy: strategy || undefined };
    const body = { kernel, problems: [problem], platforms: chosen, ...search };
    const request = JSON.stringify(body);
    if (started.current.request === request && performance.now() < started.current.until) return;
    started.current = { request, until: Infinity };
    setSending(true);
    const fault = await post("sweeps", body);
    started.current = { request, until: fault ? 0 : performance.now() + doubleClickMs };
    onFault(fault);
    setSending(false);
  };
  return (
    <form class="bar" onSubmit={(event) => void submit(event)}>
      <Select label="Kernel" choices={names} {...bind("kernel")} />
      <TextField label="Problem" example="its own, or n=128" {...bind("problem")} />
      <PlatformPicker
        offered={platforms?.filter(({ cores }) => cores > 0).map(({ name }) => name)}
        chosen={chosen}
        onChange={setChosen}
      />
      <TextField label="Budget" example="200, or 30s" {...bind("budget")} />
      <TextField label="Strategy" example="auto" {...bind("strategy")} />
      <button class="primary" aria-disabled={sending}>
        Start
      </button>
    </form>
  );
}

export function StartSweep(props: StartProps): VNode {
  const served = props.platforms?.filter(({ agents }) => agents > 0).map(({ name }) => name);
  const [fault, setFault] = useFault(served?.join());
  const hasToken = useStore(token) !== "";
  const title = "Start a sweep";
  if (useStore(readOnly)) {
    return (
      <Card
        title={title}
        note={
          <>
            This dashboard only reads its database, and follows a sweep that you start in a
            terminal. Under <code>crosstune serve</code> it can start one too.
          </>
        }
      >
        <CopyLine text="crosstune sweep himeno --budget 15s" />
      </Card>
    );
  }
  const forget = (
    <button class="quiet" onClick={() => token.set("")}>
      Forget the token
    </button>
  );
  return (
    <Card title={title} controls={hasToken && forget}>
      {!hasToken && <TokenForm onGiven={() => setFault("")} />}
      <SweepForm {...props} onFault={setFault} />
      <Fault text={fault} />
    </Card>
  );
}
