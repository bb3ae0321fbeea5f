/** @typedef {object} Claim */
export function reductionSection() {
    return undefined;
}
