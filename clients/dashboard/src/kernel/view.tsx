import type { VNode } from "preact";
import type { ExplainReport, PlatformSummary, SummaryReport } from "../api/types";
import { type Report, useReport } from "../api/use_report";
import { byName, countText, gainText, percentText, plural, sum, timeText } from "../format";
import { Card, type Figure, Figures, Loaded } from "../parts/card";
import { Select } from "../parts/fields";
import { SelectionBar, type ViewProps } from "../parts/selection_bar";
import { change, linkTo, useAddress } from "../address";
import { type Selection, queryOf } from "../selection";
import { Bests, Counters, Fetch } from "./bests";
import { Failures, failedCount } from "./failures";
import { Importances } from "./importance";
import { Measurements } from "./measurements";
import { ParallelCoordinates } from "./parallel";
import { BestSoFar, Distribution } from "./search";

function figuresOf({ platforms, version }: SummaryReport): Figure[] {
  const first = (key: (platform: PlatformSummary) => number): PlatformSummary | undefined =>
    platforms.filter(({ best }) => best).sort((a, b) => key(a) - key(b))[0];
  const fastest = first(({ best }) => best?.time_ns ?? Infinity);
  const improved = first(({ best }) => -(best?.gain ?? 0));
  const points = sum(platforms.map((platform) => platform.points));
  const failed = sum(platforms.map(failedCount));
  const noGain = version === "imported" ? "imported results have no default" : undefined;
  return [
    { label: "Fastest", value: timeText(fastest?.best?.time_ns), detail: fastest?.platform },
    {
      label: "Largest gain over the default",
      value: gainText(improved?.best?.gain),
      detail: improved?.best?.gain ? improved.platform : noGain,
    },
    {
      label: "Points measured",
      value: countText(points),
      detail: `on ${plural(platforms.length, "platform")}`,
    },
    {
      label: "Failed",
      value: countText(failed),
      detail: `${percentText(failed / points)} of them`,
    },
  ];
}

interface BodyProps {
  selection: Selection;
  summary: SummaryReport;
  explanation: Report<ExplainReport>;
}

function Body({ selection, summary, explanation }: BodyProps): VNode {
  const { options } = useAddress();
  const platforms = [...summary.platforms].sort((a, b) => byName(a.platform, b.platform));
  const focus = platforms.find(({ platform }) => platform === options.get("focus")) ?? platforms[0];
  if (!focus) {
    return (
      <Card title="Nothing has been measured here" class="welcome">
        <p>
          Choose another problem or other platforms, or{" "}
          <a href={linkTo("fleet", {})}>see how the sweeps stand</a>.
        </p>
      </Card>
    );
  }
  return (
    <>
      <Figures figures={figuresOf(summary)} />
      <Bests platforms={platforms} focus={focus} />
      <div class="bar divider">
        <Select
          label="Platform in detail"
          value={focus.platform}
          choices={platforms.map(({ platform }) => platform)}
          onChange={(name) => change({ focus: name }, true)}
        />
        {summary.version !== "imported" && (
          <p class="note">
            The charts show the search's times. A final round picks the best, which may not be their
            fastest.
          </p>
        )}
      </div>
      {focus.best && <Fetch selection={selection} focus={focus} />}
      <div class="columns">
        <Distribution focus={focus} />
        <BestSoFar platforms={platforms} focus={focus} />
      </div>
      <ParallelCoordinates parameters={summary.parameters} focus={focus} />
      <Loaded report={explanation}>
        {(data) => <Importances explanation={data} focus={focus.platform} />}
      </Loaded>
      <div class="columns">
        <Failures focus={focus} />
        <Counters focus={focus} />
      </div>
      <Measurements
        key={JSON.stringify([queryOf(selection), focus.platform])}
        selection={selection}
        parameters={summary.parameters}
        focus={focus}
      />
    </>
  );
}

export function KernelView({ kernels, selection }: ViewProps): VNode {
  const report = useReport("summary", queryOf(selection));
  const explanation = useReport("explain", queryOf(selection));
  return (
    <>
      <SelectionBar {...{ kernels, selection }} />
      <Loaded report={report}>
        {(summary) => <Body {...{ selection, summary, explanation }} />}
      </Loaded>
    </>
  );
}
