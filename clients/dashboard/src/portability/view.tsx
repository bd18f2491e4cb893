import type { VNode } from "preact";
import { SubjectBar, type ViewProps } from "../parts/subject_bar";
import { Efficiencies } from "./efficiency";
import { PortableSettings } from "./portable";
import { Roofline } from "./roofline";

export function PortabilityView({ kernels, subject }: ViewProps): VNode {
  return (
    <>
      <SubjectBar {...{ kernels, subject }} />
      <PortableSettings subject={subject} />
      <Efficiencies subject={subject} />
      <Roofline subject={subject} />
    </>
  );
}
