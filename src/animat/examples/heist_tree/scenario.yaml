# The heist, with a behavior tree for its guards.
extends: heist
phases: []

templates:
  Guard:
    mind:
      type: tree
      root:
        selector:
          - name: escort
            if: {holding: Thief}
            do: [{go_to: $cell, within: 0.4}, {give: Thief, to: Cell}, {clear: lead}]
          - name: chase
            if: [sees_intruder, {see: Thief, into: thief, at: lead}]
            do:
              parallel:
                - [{follow: thief}, {pick_up: thief}]
                - repeat: [{emit: shout, intensity: 30}, {wait: {ticks: 10}}]
              success: 1
          - name: listen
            force_failure:
              fallback: [{hear: shout, at: lead}, {hear: footsteps, at: lead}]
          - name: search
            if: lead
            do:
              - force_success: {timeout: {ticks: 60}, do: {go_to: lead, within: 1}}
              - clear: lead
          - patrol
