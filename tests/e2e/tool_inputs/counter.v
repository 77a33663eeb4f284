// Counts from 0 to 5 and starts again, noting each count in a memory.
module counter #(parameter BOUND = 0) (input clock, input enable);
    reg [3:0] count = 0;
    reg [3:0] notes [0:7];

    always @(posedge clock)
        if (enable) begin
            notes[count[2:0]] <= count;
            count <= count == 5 ? 0 : count + 1;
        end

    always @* begin
        assert (count < BOUND);
        assert (count == 0 || notes[count - 1] == count - 1);
    end
endmodule
