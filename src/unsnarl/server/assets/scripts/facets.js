// The store's channels and people, which the filters and the editors offer.

import { offerFilters, showFilters } from "/report/scripts/filterbar.js";
import { readState } from "/report/scripts/state.js";
import { ask, query } from "./api.js";

export const facets = { messages: 0, channels: [] };

export async function renewFacets() {
  const state = readState();
  const { channel, person } = state;
  Object.assign(facets, await ask(`/views/facets${query({ channel, person })}`));
  offerFilters(facets);
  showFilters(state, {});
}
