const { RUNS, SEED } = process.env;

/** Options for `fc.assert`. The environment can ask for a longer search, or another seed: `RUNS=500 SEED=7 npm test`. */
export const runs = (count, seed = 20_261) => ({ numRuns: Number(RUNS ?? count), seed: Number(SEED ?? seed) });
