// How many waves a SIMD can hold, and what keeps it from holding more.
import {timedRuns} from './data.js';
import {counted, html, section, whole} from './dom.js';

/** @param {import('./data.js').TimedRow} run */
function occupancyCard({label, occupancy, wave_count: waves, waves_per_group: groupWaves, timelines}) {
    const {waves_per_simd: held, max_waves_per_simd: slots, groups_per_unit: groups, units} = occupancy;
    const unit = timelines && timelines.length ? timelines[0].unit_name : 'unit';
    const facts = [
        [
            'Registers',
            `about ${occupancy.vgprs} vector, ${occupancy.sgprs} scalar${
                occupancy.spilled_vgprs ? `, ${occupancy.spilled_vgprs} spilled` : ''
            }`,
        ],
        ['LDS', `${whole(occupancy.lds_bytes)} bytes a workgroup`],
        ['Room for', `${counted(groups, 'workgroup')} on each of ${counted(units, unit)}`],
        [
            'This launch',
            `${counted(waves, 'wave')}, ${
                waves > groups * units * groupWaves ? 'more than fit at once' : 'which all fit at once'
            }`,
        ],
    ];

    return html(
        'div',
        {class: 'card occupancy'},
        html('h3', {}, label),
        html('p', {}, html('b', {}, `${held} of ${slots}`), ` waves a SIMD, limited by ${occupancy.limiter}`),
        html(
            'div',
            {class: 'slots', 'aria-hidden': 'true'},
            Array.from({length: slots}, (_, slot) => html('i', {class: slot < held ? 'on' : 'off'})),
        ),
        html(
            'dl',
            {},
            facts.flatMap(([name, text]) => [html('dt', {}, name), html('dd', {}, text)]),
        ),
    );
}

export function occupancySection() {
    return (
        timedRuns.length > 0 &&
        section(
            'occupancy',
            'Occupancy',
            'While one wave waits, its SIMD runs another. The more it holds, the more waiting it can hide.',
            html('div', {class: 'tiles'}, timedRuns.map(occupancyCard)),
        )
    );
}
