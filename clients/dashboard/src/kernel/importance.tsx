import type { Query } from "../api/client";
import { useReport } from "../api/use_report";
import { saveFigure } from "../download";
import { useValueLink } from "../limits";
import { Plot } from "../parts/plot";
import type { VNode } from "preact";
import type { ExplainReport, ParameterEffect, PlatformExplanation } from "../api/types";
import { accent, failure, importanceFill } from "../colours";
import { byName, efficiencyText, percentText, plural, shortened, sum, valueText } from "../format";
import { Card, Loaded } from "../parts/card";
import { Chart, type Drawing, letterWidth, nameAxis } from "../parts/chart";
import { Select } from "../parts/fields";
import { change, useAddress } from "../address";

function Shares({ explained, query }: { explained: PlatformExplanation; query: Query }): VNode {
  const { platform, parameters, reason, exact, fit } = explained;
  const title = "Which parameters matter";
  if (reason) return <Card title={title} note={`Not known on ${platform}, because ${reason}.`} />;
  const basis = exact
    ? "Every combination was measured."
    : `From a model that predicts ${percentText(fit)} of the variance at points it has not seen.`;
  const draw: Drawing = (width) => {
    const axis = nameAxis(
      parameters.map(({ name }) => name),
      width / 3,
    );
    const at = { x: "importance", y: "name" };
    const text = ({ importance }: ParameterEffect): string => percentText(importance);
    return {
      height: 50 + Math.max(24 * parameters.length, 60),
      marginTop: 8,
      marginLeft: axis.margin,
      marginRight: 44,
      x: { label: "Share of the variation", tickFormat: percentText, ticks: 5, grid: true },
      y: { ...axis.scale, padding: 0.25 },
      marks: [
        Plot.barX(parameters, { ...at, fill: importanceFill(0.42).background, rx: 2 }),
        Plot.text(parameters, { ...at, text, dx: 5, textAnchor: "start" }),
      ],
    };
  };
  return (
    <Chart
      title={title}
      note={`On ${platform}, with interactions and failures counted. ${basis}`}
      draw={draw}
      onSaveSvg={() => saveFigure("explain", { ...query, platforms: platform })}
      csv={() => parameters.map(({ name, importance }) => ({ parameter: name, importance }))}
    />
  );
}

function ByValue({ explained }: { explained: PlatformExplanation }): VNode | undefined {
  const { parameters, platform } = explained;
  const wanted = useAddress().options.get("parameter");
  const link = useValueLink();
  const parameter = parameters.find(({ name }) => name === wanted) ?? parameters[0];
  if (!parameter) return undefined;
  const { values } = parameter;
  type Outcome = (typeof values)[0];
  const draw: Drawing = (width) => {
    const longest = Math.min(Math.max(...values.map((v) => valueText(v.value).length)), 18);
    const slanted = (longest * letterWidth + 6) * values.length > width - 72;
    const x = (_: Outcome, index: number): number => index;
    const title = ({ value, best_efficiency: best, failed, points }: Outcome): string =>
      `${valueText(value)}\nat best ${efficiencyText(best)}\n${failed} of ${plural(points, "point")} failed`;
    return {
      height: Math.min(Math.max(26 + 24 * parameters.length, 240), 420),
      marginBottom: slanted ? 24 + longest * 5 : 30,
      x: {
        type: "band",
        label: null,
        padding: values.length < 5 ? 0.6 : 0.2,
        tickRotate: slanted ? -45 : 0,
        tickFormat: (index: number) => shortened(valueText(values[index]?.value), 18),
      },
      y: { label: "Share", domain: [0, 1], grid: true, ticks: 5 },
      marks: [
        Plot.barY(values, {
          x,
          y: "best_efficiency",
          fill: accent,
          rx: 2,
          title,
          tip: true,
          href: ({ value }: Outcome) => link(parameter.name, value),
        }),
        Plot.dot(values, {
          x,
          y: ({ failed, points }: Outcome) => (failed > 0 ? failed / points : undefined),
          symbol: "diamond",
          fill: failure,
          stroke: "currentColor",
          strokeWidth: 0.75,
          r: 4,
        }),
      ],
    };
  };
  const cut = parameter.distinct_values > values.length;
  return (
    <Chart
      title="Best with each value"
      note={`On ${platform}${cut ? `; the best ${values.length} of ${parameter.distinct_values} values` : ""}.`}
      controls={
        <Select
          label="Parameter"
          value={parameter.name}
          choices={parameters.map(({ name }) => name)}
          onChange={(name) => change({ parameter: name }, true)}
        />
      }
      legend={[
        { label: "speed of its fastest point", colour: accent },
        ...(values.some(({ failed }) => failed > 0)
          ? [{ label: "points that failed", colour: failure }]
          : []),
      ]}
      draw={draw}
      csv={() => values}
    />
  );
}

function AcrossPlatforms({
  platforms,
  query,
}: Pick<ExplainReport, "platforms"> & { query: Query }): VNode {
  const cells = platforms.flatMap(({ platform, parameters }) =>
    parameters.map(({ name, importance }) => ({ platform, parameter: name, importance })),
  );
  type Share = (typeof cells)[0];
  const total = (name: string): number =>
    sum(cells.map(({ parameter, importance }) => (parameter === name ? (importance ?? 0) : 0)));
  const names = [...new Set(cells.map(({ parameter }) => parameter))].sort(
    (a, b) => total(b) - total(a),
  );
  const draw: Drawing = (room) => {
    const rows = nameAxis(platforms.map(({ platform }) => platform).sort(byName), 240);
    const width = Math.min(Math.max(room - rows.margin, 72 * names.length), 160 * names.length);
    const columns = nameAxis(names, width / names.length - 4);
    const at = { x: "parameter", y: "platform" };
    const fill = ({ importance }: Share): ReturnType<typeof importanceFill> =>
      importanceFill(importance ?? 0);
    return {
      width: rows.margin + width,
      height: 28 + (platforms.length > 12 ? 20 : 30) * platforms.length,
      marginLeft: rows.margin,
      marginBottom: 0,
      marginRight: 0,
      x: { ...columns.scale, axis: "top", padding: 0.03 },
      y: { ...rows.scale, padding: 0.08 },
      color: { type: "identity" },
      marks: [
        Plot.cell(cells, { ...at, rx: 3, fill: (share: Share) => fill(share).background }),
        Plot.text(cells, {
          ...at,
          text: ({ importance }: Share) => percentText(importance),
          fill: (share: Share) => fill(share).color,
        }),
      ],
    };
  };
  return (
    <Chart
      title="Importance on each platform"
      note="Where a parameter matters little, tuning may leave it at a value that is slow elsewhere."
      draw={draw}
      onSaveSvg={() => saveFigure("explain", query)}
      csv={() => cells}
    />
  );
}

interface ImportancesProps {
  query: Query;
  focus: string;
  /** Fitting the models takes longest, so it starts when the other charts have their answer. */
  waits: boolean;
}

export function Importances({ query, focus, waits }: ImportancesProps): VNode {
  const report = useReport("explain", query, { keeps: true, waits });
  const platforms = report.data?.platforms ?? [];
  const explained = platforms.find(({ platform }) => platform === focus);
  const answered = platforms.filter(({ reason }) => !reason);
  return (
    <div class="stack importances">
      <Loaded report={report}>
        {() => (
          <>
            {explained && (
              <div class="columns">
                <Shares explained={explained} query={query} />
                <ByValue explained={explained} />
              </div>
            )}
            {answered.length > 1 && <AcrossPlatforms platforms={answered} query={query} />}
          </>
        )}
      </Loaded>
    </div>
  );
}
