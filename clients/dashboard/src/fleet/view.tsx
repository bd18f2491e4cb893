import type { VNode } from "preact";
import type { Agent, Job, KernelsReport, Platform, Reports } from "../api/types";
import { useReport } from "../api/use_report";
import { absent, byName, countText, dateText, plural, problemText } from "../format";
import { Card, Figures, Loaded } from "../parts/card";
import { CopyLine } from "../parts/fields";
import { Badge, Table } from "../parts/table";
import { useCommand } from "../welcome";
import { StartSweep } from "./start_sweep";
import { Sweeps, isOpen } from "./sweeps";
import { readOnly } from "../api/events";
import { useStore } from "../store";

function Agents({ agents }: { agents: Agent[] }): VNode {
  const command = useCommand();
  const isLocal = useStore(readOnly);
  if (agents.length === 0) {
    return isLocal ? (
      <Card title="Agents" note="None. A local sweep is its own agent while it runs." />
    ) : (
      <Card title="Agents" note="None is connected. With CROSSTUNE_TOKEN set, run this on a node:">
        <CopyLine text={command("agent")} />
      </Card>
    );
  }
  const state = ({ jobs }: Agent): VNode => <Badge state={jobs.length > 0 ? "running" : "idle"} />;
  return (
    <Card title="Agents">
      <Table
        rows={agents}
        columns={[
          { heading: "Node", kind: "prose", cell: ({ node }) => node },
          { heading: "State", cell: state },
          { heading: "Platforms", kind: "prose", cell: ({ platforms }) => platforms.join(", ") },
          { heading: "Last heard", cell: ({ seen_at }) => dateText(seen_at) },
        ]}
      />
    </Card>
  );
}

function Queue({ total, jobs }: Reports["queue"]): VNode {
  if (total === 0) return <Card title="Queue" note="Empty." />;
  const state = ({ state: held, served }: Job): VNode => (
    <Badge state={held === "leased" ? "running" : served ? "queued" : "no agent"} />
  );
  const verbs = { tune: "Tune", cross_apply: "Cross-apply", profile: "Profile" };
  const work = ({ kind, kernel, problem }: Job): VNode => (
    <>
      {verbs[kind]} {kernel} <span class="note">{problemText(problem)}</span>
    </>
  );
  return (
    <Card
      title="Queue"
      note={total > jobs.length && `The first ${jobs.length} of ${plural(total, "job")}.`}
    >
      <Table
        rows={jobs}
        columns={[
          { heading: "Job", kind: "prose", cell: work },
          { heading: "Platform", kind: "prose", cell: ({ platform }) => platform },
          { heading: "State", cell: state },
          { heading: "Node", kind: "prose", cell: ({ node }) => node ?? absent },
          { heading: "Sweep", kind: "number", cell: ({ sweeps }) => sweeps.join(", ") },
        ]}
      />
    </Card>
  );
}

function Platforms({ platforms }: { platforms: Platform[] }): VNode {
  if (platforms.length === 0) return <Card title="Platforms" note="None yet." />;
  const compiler = ({ compiler: name, compiler_major: major, flags }: Platform): VNode => (
    <>
      {name ? `${name} ${major}` : absent} <code class="note">{flags.join(" ")}</code>
    </>
  );
  return (
    <Card title="Platforms" csv={() => platforms.map((p) => ({ ...p, flags: p.flags.join(" ") }))}>
      <Table
        rows={[...platforms].sort(
          (a, b) =>
            b.agents - a.agents ||
            Math.sign(b.cores) - Math.sign(a.cores) ||
            byName(a.name, b.name),
        )}
        columns={[
          { heading: "Name", cell: ({ name }) => name },
          {
            heading: "Back end",
            cell: ({ backend }) => (backend === "unknown" ? absent : backend),
          },
          { heading: "Device", kind: "prose", cell: ({ device }) => device },
          { heading: "Compiler", kind: "prose", cell: compiler },
          { heading: "Cores", kind: "number", cell: ({ cores }) => cores || absent },
          { heading: "Agents", kind: "number", cell: (p) => (p.cores > 0 ? p.agents : "imported") },
        ]}
      />
    </Card>
  );
}

export function FleetView({ kernels }: { kernels: KernelsReport }): VNode {
  const agents = useReport("agents", {}, { topic: "work" });
  const queue = useReport("queue", {}, { topic: "work" });
  const sweeps = useReport("sweeps", {}, { topic: "work" });
  const report = useReport("platforms", {}, { topic: "work" });
  const platforms = report.data?.platforms;
  const count = (value: number | undefined): string =>
    value === undefined ? absent : countText(value);
  const running = queue.data?.jobs.filter(({ state }) => state === "leased").length;
  const figures = [
    { label: "Agents", value: count(agents.data?.agents.length), detail: "connected now" },
    {
      label: "Platforms",
      value: count(platforms?.length),
      detail: `${count(platforms?.filter((p) => p.agents > 0).length)} with an agent`,
    },
    {
      label: "Open sweeps",
      value: count(sweeps.data?.sweeps.filter(isOpen).length),
      detail: "running or waiting",
    },
    { label: "Open jobs", value: count(queue.data?.total), detail: `${count(running)} running` },
  ];
  return (
    <>
      <Figures figures={figures} />
      <StartSweep kernels={kernels} platforms={platforms} />
      <Loaded report={sweeps}>{(data) => <Sweeps {...data} />}</Loaded>
      <div class="columns">
        <Loaded report={agents}>{(data) => <Agents {...data} />}</Loaded>
        <Loaded report={queue}>{(data) => <Queue {...data} />}</Loaded>
      </div>
      <Loaded report={report}>{(data) => <Platforms {...data} />}</Loaded>
    </>
  );
}
