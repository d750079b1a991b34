// Wagner's algorithm for every Equihash variant. wagner_plan.cuh derives a variant's records, and their kind
// decides which kernels make the rounds and recover the solutions.
#pragma once

#include "gpu/kernels/pipeline.cuh"
#include "gpu/kernels/wagner_narrow.cuh"
#include "gpu/kernels/wagner_wide.cuh"

template <class V>
struct WagnerStages {
    static constexpr uint32_t candidates_max = 24;
    using Rounds = std::conditional_t<V::narrow, NarrowRounds<V>, WideRounds<V>>;

    Rounds rounds;
    Leaves<V> hashed; // the nonce whose leaves wait for their search

    void lay_out(Arena &arena) { rounds.memory.lay_out(arena); }

    void hash(Card &card, const puzzle &puzzle)
    {
        hashed = Leaves<V>(&puzzle);
        rounds.launch_all_leaves(card, hashed);
    }

    void search(Card &card, const puzzle *next)
    {
        Leaves<V> searched = std::exchange(hashed, Leaves<V>(next));
        rounds.memory.take_next_leaves();
        launch_rounds<0>(card);
        rounds.launch_recovery(card, searched);
        card.end_results();
        if (next)
            rounds.launch_remaining_leaves(card, hashed);
    }

    template <int Number>
    void launch_rounds(Card &card)
    {
        rounds.template launch_round<Number>(card, hashed);
        if constexpr (Number < Rounds::last_layer)
            launch_rounds<Number + 1>(card);
    }
};

template <class V>
using Wagner = Pipeline<WagnerStages<V>>;
