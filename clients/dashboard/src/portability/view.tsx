import type { VNode } from "preact";
import { SelectionBar, type ViewProps } from "../parts/selection_bar";
import { queryOf } from "../selection";
import { Efficiencies } from "./efficiency";
import { PortableSettings } from "./portable";
import { Roofline } from "./roofline";

export function PortabilityView({ kernels, selection }: ViewProps): VNode {
  return (
    <>
      <SelectionBar {...{ kernels, selection }} />
      <PortableSettings key={JSON.stringify(queryOf(selection))} selection={selection} />
      <Efficiencies selection={selection} />
      <Roofline selection={selection} />
    </>
  );
}
